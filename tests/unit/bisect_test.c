/* The search for a commit, on made-up samples. */
#include "unit.h"

#include "base/clock.h"
#include "base/random.h"
#include "projects/bisect.h"

enum { COMMITS = 65, TRIALS = 100 };

struct made_up {
    double costs[COMMITS]; /* NaN does not build */
    double noise;
    uint64_t seed;
};

static double uniform(struct made_up *history)
{
    return (double)(random_next(&history->seed) >> 11) / 0x1p53;
}

/* One sample in ten is disturbed, and takes up to twice as long. */
static double sample(void *context, int64_t position, const char **error)
{
    struct made_up *history = context;
    *error = isnan(history->costs[position]) ? "the build failed" : NULL;
    double normal = sqrt(-2 * log(1 - uniform(history))) * cos(2 * M_PI * uniform(history));
    double disturbance = uniform(history) < 0.1 ? 1 + uniform(history) : 1;
    return history->costs[position] * exp(history->noise * normal) * disturbance;
}

static void begin(void *context, struct integers positions)
{
}

static void keep(void *context, int64_t base, int64_t other)
{
}

static struct bisection search(struct arena *arena, struct made_up *history)
{
    struct bisection bisection = {.metric = "time"};
    for (int i = 0; i < COMMITS; i++)
        LIST_ADD(arena, &bisection.commits, {.id = arena_printf(arena, "%d", i)});
    struct bisect_subject subject = {begin, sample, keep, history, .step_budget_ns = MINUTE};
    bisect_run(arena, &bisection, &subject);
    return bisection;
}

/* The cost rises by a tenth, in equal parts from `first` to `last`. */
static struct made_up history_with(int first, int last, double noise, uint64_t seed)
{
    struct made_up history = {.noise = noise, .seed = seed};
    for (int i = 0; i < COMMITS; i++)
        history.costs[i] = 1 + 0.1 * fmax(0, fmin(1, (i - first + 1.0) / (last - first + 1)));
    return history;
}

TEST(a_bisection_finds_a_step_among_commits_that_do_not_build)
{
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        LOCAL_ARENA(arena);
        int guilty = 1 + trial * 7 % (COMMITS - 1);
        struct made_up history = history_with(guilty, guilty, 0.05, (uint64_t)trial);
        for (int i = 1 + trial % 9; i < COMMITS - 1; i += 9)
            history.costs[i] = i == guilty || i == guilty - 1 ? history.costs[i] : NAN;
        struct bisection result = search(&arena, &history);
        if (result.commit)
            assert_string_equal(result.commit, arena_printf(&arena, "%d", guilty));
        found += result.commit && result.commits_tried <= 12;
    }
    assert_in_range(found, 95, TRIALS);
}

TEST(a_bisection_in_heavy_noise_names_no_wrong_commit)
{
    for (int trial = 0; trial < TRIALS / 4; trial++) {
        LOCAL_ARENA(arena);
        struct made_up history = history_with(40, 40, 0.4, (uint64_t)trial);
        struct bisection result = search(&arena, &history);
        if (result.commit)
            assert_string_equal(result.commit, "40");
    }
}

TEST(a_bisection_names_no_commit_for_a_slope_or_a_level_history)
{
    for (int trial = 0; trial < TRIALS / 4; trial++) {
        LOCAL_ARENA(arena);
        struct made_up slope = history_with(20, 27, 0.03, (uint64_t)trial);
        struct made_up level = history_with(COMMITS, COMMITS, 0.03, (uint64_t)trial);
        assert_null(search(&arena, &slope).commit);
        assert_int_equal(search(&arena, &level).outcome, BISECTION_NO_GAP);
    }
}
