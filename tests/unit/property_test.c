/* What must hold for any input, tried on many seeded ones. */
#include "base/random.h"
#include "spec/spec.h"
#include "stats/change_points.h"
#include "stats/rank_test.h"
#include "stats/ratio.h"
#include "stats/summary.h"
#include "unit.h"

#include <stdlib.h>

enum { ROUNDS = 300, MAX = 70 };

struct drawn {
    double values[MAX];
    struct samples samples;
};

static size_t below(uint64_t *random, size_t bound)
{
    return random_next(random) % bound;
}

/* Few distinct values make ties, and many a long tail. */
static void draw(struct drawn *drawn, uint64_t *random)
{
    size_t kinds = below(random, 2) ? 4 : 100000;
    drawn->samples = (struct samples){drawn->values, 1 + below(random, MAX)};
    for (size_t i = 0; i < drawn->samples.count; i++)
        drawn->values[i] = 1e6 / (double)(1 + below(random, kinds));
}

/* Backwards, and in another unit. */
static void recast(struct drawn *to, const struct drawn *from, double factor)
{
    to->samples = (struct samples){to->values, from->samples.count};
    for (size_t i = 0; i < to->samples.count; i++)
        to->values[i] = from->values[to->samples.count - 1 - i] * factor;
}

TEST(a_summary_is_ordered_and_follows_the_unit_but_not_the_order)
{
    uint64_t random = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct drawn a, b;
        draw(&a, &random);
        recast(&b, &a, 1024);
        struct summary first = stats_summarise(a.values, a.samples.count);
        struct summary second = stats_summarise(b.values, b.samples.count);
        assert_true(first.min <= first.median && first.median <= first.max);
        assert_near(second.median, first.median * 1024, 0);
        assert_near(second.mean / first.mean, 1024, 1e-9);
        assert_int_equal(isnan(first.ci_low), a.samples.count < STATS_MIN_FOR_INTERVAL);
        if (!isnan(first.ci_low))
            assert_true(first.min <= first.ci_low && first.ci_low <= first.median &&
                        first.median <= first.ci_high && first.ci_high <= first.max);
    }
}

TEST(swapping_the_sides_inverts_the_ratio_and_keeps_the_p_value)
{
    uint64_t random = 2;
    for (int round = 0; round < ROUNDS; round++) {
        struct drawn a, b, same;
        draw(&a, &random);
        draw(&b, &random);
        recast(&same, &a, 1);
        struct ratio there = stats_ratio(a.samples, b.samples);
        struct ratio back = stats_ratio(b.samples, a.samples);
        assert_near(there.value * back.value, 1, 1e-9);
        if (!isnan(there.low))
            assert_near(there.low * back.high, 1, 1e-9);
        double p = stats_rank_test(a.samples, b.samples);
        assert_true(p > 0 && p <= 1);
        assert_near(stats_rank_test(b.samples, a.samples), p, 1e-9);
        assert_near(stats_rank_test(a.samples, same.samples), 1, 1e-9);
    }
}

TEST(allowing_for_many_tests_lowers_no_p_value_and_keeps_their_order)
{
    uint64_t random = 3;
    for (int round = 0; round < ROUNDS; round++) {
        double before[MAX], after[MAX];
        size_t count = 1 + below(&random, MAX);
        for (size_t i = 0; i < count; i++)
            before[i] = after[i] = 1 / (double)(1 + below(&random, 5000));
        stats_adjust_for_many(after, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(after[i] >= before[i] && after[i] <= fmin(1, before[i] * (double)count));
            assert_true(before[i] >= before[0] || after[i] <= after[0]);
        }
    }
}

TEST(a_step_is_found_at_its_place_in_any_unit)
{
    uint64_t random = 4;
    for (int round = 0; round < ROUNDS / 10; round++) {
        double values[MAX];
        size_t step = 15 + below(&random, MAX - 30);
        double unit = pow(10, (double)below(&random, 13) - 3);
        for (size_t i = 0; i < MAX; i++)
            values[i] = unit * (i < step ? 1 : 2) * (1 + (double)below(&random, 100) / 1e4);
        struct change_points found = stats_find_change_points((struct samples){values, MAX});
        size_t large = 0;
        for (size_t i = 0; i < found.count; i++)
            if (fabs(log(found.points[i].ratio)) > 0.02 && ++large)
                assert_int_equal(found.points[i].index, step);
        assert_int_equal(large, 1);
        free(found.points);
    }
}

static json_t *cases_of(const json_t *spec)
{
    json_t *names = json_pack("{s:[s], s:o, s:[s]}", "target", "default", "runtime",
                              json_words("native node go"), "corpus", "site");
    struct error error = {0};
    json_t *plan = spec_plan(spec, names, &error);
    assert_string_equal(error.detail, "");
    json_t *cases = json_incref(json_object_get(plan, "cases"));
    json_decref(plan);
    json_decref(names);
    return cases;
}

/* Some of the words, with repeats. Multiplies `product` by how many differ. */
static void add_axis(json_t *spec, const char *name, const char *words, uint64_t *random,
                     size_t *product)
{
    json_t *choices = json_words(words);
    json_t *axis = json_array();
    size_t distinct = 0;
    for (size_t left = 1 + below(random, 3); left; left--) {
        json_t *choice = json_array_get(choices, below(random, json_array_size(choices)));
        distinct += !json_has_item(axis, choice);
        json_array_append(axis, choice);
    }
    *product *= distinct;
    json_object_set_new(spec, name, axis);
    json_decref(choices);
}

TEST(a_spec_gives_each_combination_once_and_each_case_is_a_spec_of_itself)
{
    uint64_t random = 5;
    for (int round = 0; round < ROUNDS / 10; round++) {
        json_t *spec = json_object();
        size_t others = 1, strategies = 1, concurrencies = 1;
        add_axis(spec, "file_size", "0 1 4k 1MB", &random, &others);
        add_axis(spec, "workload", "read write", &random, &others);
        add_axis(spec, "cache", "warm direct", &random, &others);
        add_axis(spec, "strategy", "sync async threads", &random, &strategies);
        add_axis(spec, "concurrency", "1 2 unbounded", &random, &concurrencies);
        size_t blocking = json_has_text(json_object_get(spec, "strategy"), "sync");

        json_t *cases = cases_of(spec);
        json_t *keys = json_object();
        assert_int_equal(json_array_size(cases),
                         others * ((strategies - blocking) * concurrencies + blocking));
        FOR_EACH_ITEM (entry, i, cases) {
            json_t *alone = cases_of(json_object_get(entry, "case"));
            assert_int_equal(json_array_size(alone), 1);
            assert_string_equal(json_get_text(json_array_get(alone, 0), "series_key"),
                                json_get_text(entry, "series_key"));
            json_object_set_new(keys, json_get_text(entry, "series_key"), json_true());
            json_decref(alone);
        }
        assert_int_equal(json_object_size(keys), json_array_size(cases));
        json_decref(keys);
        json_decref(cases);
        json_decref(spec);
    }
}
