#include "base/random.h"
#include "stats/stats.h"
#include "unit.h"

static struct summary of_one_to(size_t count)
{
    static double values[1000];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    return stats_summarise((struct numbers){.items = values, .count = count});
}

TEST(a_summary_has_the_textbook_figures)
{
    struct summary summary = of_one_to(10);
    assert_near(summary.median, 5.5, 0);
    assert_near(summary.mean, 5.5, 0);
    assert_near(summary.stddev, 3.0276503541, 1e-9);
    assert_near(summary.p75, 8, 0);
}

TEST(the_interval_uses_the_ranks_of_the_binomial_table)
{
    static const size_t ranks[][3] = {{6, 1, 6},   {8, 1, 8},     {9, 2, 8},       {10, 2, 9},
                                      {20, 6, 15}, {100, 40, 61}, {1000, 469, 532}};
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        assert_int_equal(of_one_to(ranks[i][0]).ci_low, ranks[i][1]);
        assert_int_equal(of_one_to(ranks[i][0]).ci_high, ranks[i][2]);
    }
}

TEST(figures_that_the_samples_cannot_tell_are_unknown)
{
    assert_true(isnan(of_one_to(0).median));
    assert_true(isnan(of_one_to(1).stddev));
    assert_true(isnan(of_one_to(3).p75));
    assert_true(isnan(of_one_to(5).ci_low));
    assert_true(isnan(of_one_to(99).p99));
    assert_near(of_one_to(100).p99, 99, 0);
    assert_true(isnan(of_one_to(199).p995));
    assert_true(isnan(of_one_to(999).p999));
    assert_near(of_one_to(1000).p999, 999, 0);
}

/* A floor with a long tail, as timings have. */
static struct numbers draw(double *values, size_t count, double scale, uint64_t *random)
{
    for (size_t i = 0; i < count; i++)
        values[i] = scale * (1 - 0.3 * log(((double)(random_next(random) >> 11) + 1) / 0x1p53));
    return (struct numbers){.items = values, .count = count};
}

TEST(the_interval_of_a_ratio_covers_the_truth_about_95_times_in_100)
{
    enum { TRIALS = 4000 };
    uint64_t random = 7;
    for (size_t count = 4; count <= 40; count += count < 12 ? 1 : 14) {
        int covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double base[40];
            double other[40];
            struct numbers first = draw(base, count, 1, &random);
            struct ratio ratio = stats_ratio(first, draw(other, count, 3, &random));
            covered += ratio.low <= 3 && 3 <= ratio.high;
        }
        assert_in_range(covered, TRIALS * (count < 6 ? 92 : 94) / 100, TRIALS * 995 / 1000);
    }
}
