#include "base/json.h"
#include "histories.h"
#include "os/os.h"
#include "stats/change_points.h"
#include "stats/disturbance.h"
#include "stats/rank_test.h"
#include "stats/ratio.h"
#include "stats/student.h"
#include "unit.h"

#include <stdlib.h>

#define SAMPLES(...)                                                                               \
    ((struct samples){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})

static struct samples pattern(double *values, size_t count, size_t factor, double shift)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(i * factor % 101) + shift;
    return (struct samples){values, count};
}

/* The expected values in the next three tests are from SciPy 1.10. */
TEST(with_ties_the_rank_test_agrees_with_scipys_permutation_test)
{
    assert_near(stats_rank_test(SAMPLES(50, 50, 51, 50, 50), SAMPLES(40, 40, 40, 40, 40)),
                0.007936507936507936, 1e-12);
    assert_near(stats_rank_test(SAMPLES(1, 2, 2, 3, 5, 5), SAMPLES(2, 3, 3, 5, 6, 7, 7)),
                0.13053613053613053, 1e-12);
    assert_near(stats_rank_test(SAMPLES(1, 1, 1, 2), SAMPLES(1, 2, 2, 2, 2, 3)), 0.2, 1e-12);
    assert_near(stats_rank_test(SAMPLES(7, 7), SAMPLES(7, 7, 7)), 1, 0);
}

TEST(the_rank_test_agrees_with_scipys_exact_and_asymptotic_ones)
{
    double a[80];
    double b[120];
    assert_near(stats_rank_test(pattern(a, 10, 37, 0), pattern(b, 10, 53, 30.5)), 0.143140141592154,
                1e-12);
    assert_near(stats_rank_test(pattern(a, 30, 37, 0), pattern(b, 20, 53, 15.5)),
                0.08678920425588497, 1e-12);
    assert_near(stats_rank_test(pattern(a, 80, 37, 0), pattern(b, 120, 53, 9)), 0.05722525762073606,
                1e-12);
}

TEST(students_distribution_agrees_with_scipy)
{
    assert_near(stats_student_p(2, 3), 0.1393259685588431, 1e-12);
    assert_near(stats_student_p(-2.5, 7.2), 0.04008406025948527, 1e-12);
    assert_near(stats_student_p(6, 20), 7.243699930416573e-06, 1e-15);
    assert_near(stats_student_p(0, 5), 1, 0);
    assert_near(stats_student_critical(0.05, 4.8), 2.603133870792072, 1e-9);
}

TEST(holms_adjustment_steps_down_and_skips_what_is_unknown)
{
    double p_values[] = {0.04, NAN, 0.01, 0.03};
    stats_adjust_for_many(p_values, 4);
    assert_near(p_values[0], 0.06, 1e-15);
    assert_near(p_values[2], 0.03, 1e-15);
    assert_near(p_values[3], 0.06, 1e-15);
    assert_true(isnan(p_values[1]));
    assert_near(stats_smallest_p(3, 3), 0.1, 1e-15);
}

TEST(an_outlier_is_flagged_even_when_the_rest_have_no_spread)
{
    json_t *outliers = stats_outliers(SAMPLES(10, 10, 10, 10, 1));
    char *text = json_dup_compact(outliers);
    assert_string_equal(text, "[4]");
    free(text);
    json_decref(outliers);
    assert_near(stats_drift(SAMPLES(10, 11, 10, 11, 10, 20, 21, 20, 21, 20)), 2, 0);
    assert_near(stats_drift(SAMPLES(10, 20, 11, 21, 10, 20, 11, 21, 10, 20)), 1, 0);
}

static void assert_steps(struct samples history, const char *expected)
{
    struct change_points found = stats_find_change_points(history);
    struct text steps = {0};
    for (size_t i = 0; i < found.count; i++)
        text_addf(&steps, "%zu:%.1f ", found.points[i].index, found.points[i].ratio);
    assert_string_equal(text_get(&steps), expected);
    text_fini(&steps);
    free(found.points);
}

TEST(a_spike_is_no_step_wherever_it_falls)
{
    for (size_t spike = 0; spike < 30; spike++) {
        double values[30];
        for (size_t i = 0; i < 30; i++)
            values[i] = (i == spike ? 50 : 1) * (1000 + (double)(i * 7 % 11));
        assert_steps((struct samples){values, 30}, "");
    }
}

TEST(a_step_is_found_after_three_runs_and_so_is_its_way_back)
{
    assert_steps(SAMPLES(100, 101, 99, 100, 102, 100, 99, 200, 201), "");
    assert_steps(SAMPLES(100, 101, 99, 100, 102, 100, 99, 200, 201, 199), "7:2.0 ");
    assert_steps(SAMPLES(100, 101, 99, 100, 102, 100, 200, 202, 198, 201, 100, 99, 101, 100),
                 "6:2.0 10:0.5 ");
    assert_steps(SAMPLES(500, 500, 500, 500, 500, 500, 500, 500), "");
}

TEST(a_lasting_step_is_no_variation_but_one_that_is_undone_is)
{
    double lasting[60];
    double wandering[60];
    for (size_t i = 0; i < 60; i++) {
        lasting[i] = (i < 30 ? 1000 : 1200) + (double)(i * 7 % 11);
        wandering[i] = (i / 15 % 2 ? 1000 : 1200) + (double)(i * 7 % 11);
    }
    assert_near(stats_variation((struct samples){lasting, 60}).deviation, 0.003, 0.001);
    assert_near(stats_variation((struct samples){wandering, 60}).deviation, 0.09, 0.02);
}

TEST(steps_of_three_deviations_are_found_and_flat_histories_stay_quiet)
{
    assert_in_range(histories_share_found(0, 300) * 100, 95, 100);
    assert_in_range(ceil(histories_share_alarmed(0, 300) * 100), 0, 5);
}

/* Public data that is no part of the project, read only where it lies beside the checkout. */
#define PUBLIC_DATA "../shared/samples/"

static struct samples go_benchmark(double values[16], const char *file, const char *name)
{
    char *content = files_dup_content(PUBLIC_DATA "benchstat/%s", file);
    struct samples samples = {values, 0};
    for (char *at = content; at && samples.count < 16 && (at = strstr(at, name));) {
        strtol(at + strlen(name), &at, 10);
        values[samples.count++] = strtod(at, &at);
    }
    free(content);
    return samples;
}

TEST(ratios_and_p_values_agree_with_benchstat)
{
    double a[16];
    double b[16];
    if (!go_benchmark(a, "old.txt", "json-48").count)
        skip();
    struct samples before = go_benchmark(a, "old.txt", "json-48");
    struct samples after = go_benchmark(b, "new.txt", "json-48");
    assert_near(stats_ratio(before, after).value, 1 - 0.1720, 0.00005);
    assert_near(stats_rank_test(before, after), 0, 0.0005);
    assert_near(
        stats_rank_test(go_benchmark(a, "old.txt", "gob-48"), go_benchmark(b, "new.txt", "gob-48")),
        0.446, 0.0005);
}

TEST(a_real_history_has_its_two_large_steps_and_none_at_its_spike)
{
    json_t *document = json_load_file(PUBLIC_DATA "changepoint/otava_tigerbeetle.json", 0, NULL);
    if (!document)
        skip();
    struct samples history = samples_from_json(json_object_get(document, "series"));
    struct change_points found = stats_find_change_points(history);
    struct text large = {0};
    for (size_t i = 0; i < found.count; i++) {
        assert_true(found.points[i].index >= 15);
        if (fabs(found.points[i].ratio - 1) > 0.05)
            text_addf(&large, "%zu ", found.points[i].index);
    }
    assert_string_equal(text_get(&large), "15 71 ");
    text_fini(&large);
    free(found.points);
    free(history.values);
    json_decref(document);
}
