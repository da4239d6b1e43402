/* What must hold for any input, tried on many seeded ones. */
#include "base/random.h"
#include "spec/spec.h"
#include "stats/stats.h"
#include "unit.h"

enum { ROUNDS = 300, MAX = 70 };

struct drawn {
    double values[MAX];
    struct numbers samples;
};

static size_t below(uint64_t *random, size_t bound)
{
    return random_next(random) % bound;
}

/* Few distinct values make ties, and many a long tail. */
static void draw(struct drawn *drawn, uint64_t *random)
{
    size_t kinds = below(random, 2) ? 4 : 100000;
    drawn->samples = (struct numbers){.items = drawn->values, .count = 1 + below(random, MAX)};
    for (size_t i = 0; i < drawn->samples.count; i++)
        drawn->values[i] = 1e6 / (double)(1 + below(random, kinds));
}

/* Backwards, and in another unit. */
static void recast(struct drawn *to, const struct drawn *from, double factor)
{
    to->samples = (struct numbers){.items = to->values, .count = from->samples.count};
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
        struct summary first = stats_summarise(a.samples);
        struct summary second = stats_summarise(b.samples);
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
        struct arena arena = {0};
        struct change_points found =
            stats_find_steps(&arena, (struct numbers){.items = values, .count = MAX});
        size_t large = 0;
        for (size_t i = 0; i < found.count; i++)
            if (fabs(log(found.items[i].ratio)) > 0.02 && ++large)
                assert_int_equal(found.items[i].index, step);
        assert_int_equal(large, 1);
        arena_fini(&arena);
    }
}

static struct planned_cases cases_of(struct arena *arena, struct map spec)
{
    struct error error = {0};
    struct plan plan;
    spec_plan(arena, spec, NULL, &plan, &error);
    assert_string_equal(error.detail, "");
    return plan.cases;
}

/* Sets a list of some of the words, with repeats. Returns how many differ. */
static size_t add_axis(struct arena *arena, struct map *spec, const char *name, const char *words,
                       uint64_t *random)
{
    struct strings choices = strings_from_words(arena, words);
    struct values axis = {0};
    size_t distinct = 0;
    for (size_t left = 1 + below(random, 3); left; left--) {
        struct value choice = value_of_text(choices.items[below(random, choices.count)]);
        distinct += !values_has(axis, choice);
        LIST_ADD(arena, &axis, choice);
    }
    map_set(arena, spec, name, value_of_list(axis));
    return distinct;
}

TEST(a_spec_gives_each_combination_once_and_each_case_is_a_spec_of_itself)
{
    uint64_t random = 5;
    for (int round = 0; round < ROUNDS / 10; round++) {
        struct arena arena = {0};
        struct map spec = {0};
        size_t others = add_axis(&arena, &spec, "file_size", "0 1 4k 1MB", &random);
        others *= add_axis(&arena, &spec, "workload", "read write", &random);
        others *= add_axis(&arena, &spec, "cache", "warm direct", &random);
        size_t strategies = add_axis(&arena, &spec, "strategy", "sync async threads", &random);
        size_t concurrencies = add_axis(&arena, &spec, "concurrency", "1 2 unbounded", &random);
        size_t blocking = values_has(map_get(spec, "strategy").list, value_of_text("sync"));

        struct planned_cases cases = cases_of(&arena, spec);
        struct strings keys = {0};
        assert_int_equal(cases.count,
                         others * ((strategies - blocking) * concurrencies + blocking));
        FOR_EACH (planned, cases) {
            struct planned_cases alone = cases_of(&arena, planned->bench.settings);
            assert_int_equal(alone.count, 1);
            FOR_EACH (again, alone)
                assert_string_equal(again->series_key, planned->series_key);
            strings_add_once(&arena, &keys, planned->series_key);
        }
        assert_int_equal(keys.count, cases.count);
        arena_fini(&arena);
    }
}
