#include "base/random.h"
#include "histories.h"
#include "stats/stats.h"
#include "unit.h"

#define SAMPLES(...)                                                                               \
    ((struct numbers){.items = (double[]){__VA_ARGS__},                                            \
                      .count = COUNT_OF(((double[]){__VA_ARGS__}))})

static struct numbers pattern(double *values, size_t count, size_t factor, double shift)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(i * factor % 101) + shift;
    return (struct numbers){.items = values, .count = count};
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
    struct arena arena = {0};
    struct integers outliers = stats_outliers(&arena, SAMPLES(10, 10, 10, 10, 1));
    assert_int_equal(outliers.count, 1);
    assert_int_equal(outliers.items[0], 4);
    arena_fini(&arena);
    assert_near(stats_drift(SAMPLES(10, 11, 10, 11, 10, 20, 21, 20, 21, 20)), 2, 0);
    assert_true(isnan(stats_drift(SAMPLES(10, 20, 11, 21, 10, 20, 11, 21, 10, 20))));
}

static void assert_steps(struct numbers history, const char *expected)
{
    struct arena arena = {0};
    struct change_points found = stats_find_steps(&arena, history);
    struct text steps = {0};
    for (size_t i = 0; i < found.count; i++)
        text_addf(&steps, "%zu:%.1f ", found.items[i].index, found.items[i].ratio);
    assert_string_equal(text_get(&steps), expected);
    text_fini(&steps);
    arena_fini(&arena);
}

TEST(a_spike_is_no_step_wherever_it_falls)
{
    for (size_t spike = 0; spike < 30; spike++) {
        double values[30];
        for (size_t i = 0; i < 30; i++)
            values[i] = (i == spike ? 50 : 1) * (1000 + (double)(i * 7 % 11));
        assert_steps((struct numbers){.items = values, .count = 30}, "");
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
    LOCAL_ARENA(arena);
    struct history history = {{.items = lasting, .count = 60}, .own = 1000, .counterpart = 1000};
    assert_near(stats_variation(&arena, &history).deviation, 0.003, 0.001);
    history.values.items = wandering;
    assert_near(stats_variation(&arena, &history).deviation, 0.09, 0.02);
}

TEST(steps_of_three_deviations_are_found_and_flat_histories_stay_quiet)
{
    assert_in_range(histories_share_found(0, 300) * 100, 95, 100);
    assert_in_range(ceil(histories_share_alarmed(0, 300) * 100), 0, 5);
}

/* Ten samples a side can be ranked in C(20, 10) = 184756 ways. */
TEST(ratios_and_p_values_of_ten_samples_agree_with_the_textbook)
{
    struct numbers before = SAMPLES(1010, 990, 1004, 996, 1020, 980, 1001, 999, 1007, 993);
    struct numbers faster = SAMPLES(830, 826, 840, 816, 829, 827, 835, 821, 850, 806);
    assert_near(stats_ratio(before, faster).value, 828.0 / 1000, 1e-12);
    assert_near(stats_rank_test(before, faster), 2.0 / 184756, 1e-15);
    /* Here U is 40, for which the table of the two-sided test has 0.481. */
    struct numbers alike = SAMPLES(981, 991, 997, 1000, 1002, 1005, 1008, 1011, 1012, 1013);
    assert_near(stats_rank_test(before, alike), 0.481, 0.0005);
}

/* As real histories are: noise that carries over from run to run, a spike early on, and small
 * shifts beside the large ones. */
TEST(an_untidy_history_has_its_two_large_steps_and_none_at_its_spike)
{
    struct arena arena = {0};
    struct numbers history = {0};
    uint64_t random = 11;
    double noise = 0;
    for (size_t i = 0; i < 100; i++) {
        noise = 0.4 * noise + ((double)(random_next(&random) % 2001) - 1000) / 1e5;
        double level = i < 15 ? 26000 : i < 45 ? 29000 : i < 71 ? 29500 : 25500;
        LIST_ADD(&arena, &history, level * (1 + noise) * (i == 10 || i == 11 ? 1.12 : 1));
    }
    struct change_points found = stats_find_steps(&arena, history);
    struct text large = {0};
    FOR_EACH (step, found) {
        assert_true(step->index >= 15);
        if (fabs(step->ratio - 1) > 0.05)
            text_addf(&large, "%zu ", step->index);
    }
    assert_string_equal(arena_take_text(&arena, &large), "15 71 ");
    arena_fini(&arena);
}
