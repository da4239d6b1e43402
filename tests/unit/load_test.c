/* What is worked out from timed samples: cliffs, steady states, limits and a group's totals. */
#include "analysis/totals.h"
#include "base/clock.h"
#include "made_up_runs.h"
#include "runner/measurement.h"
#include "spec/spec.h"
#include "unit.h"

#define NUMBERS(...)                                                                               \
    ((struct numbers){(double[]){__VA_ARGS__}, .count = COUNT_OF(((double[]){__VA_ARGS__}))})

TEST(only_a_fall_that_lasts_is_a_cliff)
{
    struct change_point fall = stats_find_fall(NUMBERS(10, 11, 9, 10, 3, 2, 4, 3, 3, 3));
    assert_int_equal(fall.index, 4);
    assert_near(fall.ratio, 0.3, 1e-9);
    assert_true(isnan(stats_find_fall(NUMBERS(10, 10, 10, 10, 0, 0, 0, 0, 10, 10)).ratio));
    assert_true(isnan(stats_find_fall(NUMBERS(10, 10, 10, 10, 10, 10, 10, 10, 0, 0)).ratio));
    assert_true(isnan(stats_find_fall(NUMBERS(10, 10, 10, 10, 8, 8, 8, 8, 8, 8)).ratio));
    assert_true(isnan(stats_find_fall(NUMBERS(3, 3, 3, 3, 3, 10, 10, 10, 10, 10)).ratio));
}

TEST(a_steady_state_needs_both_a_small_span_and_a_level_line)
{
    assert_true(stats_is_steady(NUMBERS(100, 109, 91, 104, 96)));
    assert_false(stats_is_steady(NUMBERS(100, 100, 75, 100, 100)));
    assert_false(stats_is_steady(NUMBERS(106, 103, 100, 97, 94)));
    assert_true(stats_is_steady(NUMBERS(104, 102, 100, 98, 96)));
}

static struct sample timed_sample(double bytes, double cpu_share)
{
    struct sample sample;
    record_init(&sample_type, &sample);
    sample.iterations = 1;
    sample.elapsed_ns = SECOND;
    sample.bytes = (int64_t)bytes;
    sample.concurrency_reached = 32;
    sample.device_queue_ns = 2.0 * SECOND;
    figures_set(&test_arena, &sample.counters, "io_bytes", bytes);
    figures_set(&test_arena, &sample.counters, "user_cpu_ns", cpu_share * SECOND);
    sample.timeline = ARENA_NEW(&test_arena, struct timeline, 1);
    sample.timeline->interval_ns = SECOND;
    LIST_ADD(&test_arena, &sample.timeline->points, {bytes, 1, 1, 1});
    return sample;
}

/* Takes samples of these amounts, until the run ends by itself. */
static struct run timed_run(const char *more_settings, struct numbers amounts, double cpu_share)
{
    const char *spec = arena_printf(&test_arena,
                                    "{\"file_size\": 4096, \"duration\": \"1s\", \"cache\": "
                                    "\"direct\", \"strategy\": \"aio\"%s}",
                                    more_settings);
    struct plan plan;
    assert_int_equal(spec_plan(&test_arena, parsed_spec(spec), NULL, &plan, &(struct error){0}), 0);
    struct run run;
    struct measurement measurement;
    measurement_init(&test_arena, &measurement, &run, plan.cases.items);
    measurement.prepared = (struct prepared_case){workload_find("read"), .is_load = true};
    struct sample check = timed_sample(1, 0);
    check.verified = true;
    measurement_add_check(&measurement, &check);
    for (size_t i = 0; i < amounts.count && !run.state; i++) {
        struct sample sample = timed_sample(amounts.items[i], cpu_share);
        measurement_add_sample(&measurement, &sample,
                               (struct observations){NAN, NAN, NAN, .late_ns = NAN});
    }
    measurement_finish(&measurement, (struct map){0}, false);
    return run;
}

TEST(the_rounds_before_a_steady_state_are_no_samples)
{
    struct run run = timed_run(", \"steady_state\": true",
                               NUMBERS(900, 900, 900, 300, 310, 290, 300, 300, 1), 0);
    assert_true(run.steady_state->reached);
    assert_int_equal(run.steady_state->rounds, 8);
    assert_int_equal(run.samples_ns.count, 5);
    assert_near(run.bytes_per_second, 300, 0);
    assert_near(run.cliff->after_bytes, 2700, 0);

    struct numbers swinging = {0};
    for (int i = 0; i < 30; i++)
        LIST_ADD(&test_arena, &swinging, i % 2 ? 100 : 200);
    run = timed_run(", \"steady_state\": true", swinging, 0);
    assert_false(run.steady_state->reached);
    assert_contains(joined(run.warnings), "had not settled after 25 rounds");
}

TEST(a_run_names_what_limited_it)
{
    assert_contains(joined(timed_run("", NUMBERS(100), 0.95).warnings),
                    "the processor was the limit");
    struct run waiting = timed_run("", NUMBERS(100), 0.3);
    assert_null(strstr(joined(waiting.warnings), "processor"));
    assert_near(waiting.device_queue_depth, 2, 0);
    assert_contains(joined(waiting.warnings), "saw a queue depth of 2.0");
}

/* One sample of two seconds, with these rates in its halves. */
static struct matrix_column client(double late_ns, double first, double second)
{
    struct run *run = ARENA_NEW(&test_arena, struct run, 1);
    *run = made_up_case("{\"file_size\": 4096, \"duration\": \"2s\", \"cache\": \"direct\"}", 1);
    struct timeline own = {.interval_ns = SECOND};
    LIST_ADD(&test_arena, &own.points, {first, 1, 1, 1});
    LIST_ADD(&test_arena, &own.points, {second, 1, 1, 1});
    timeline_append(&test_arena, &run->timeline, &own);
    struct group_sample *part =
        LIST_ADD(&test_arena, &run->group_samples, {late_ns, .elapsed_ns = 2.0 * SECOND});
    figures_set(&test_arena, &part->counts, "io_bytes", first + second);
    struct matrix_column column = {0};
    LIST_ADD(&test_arena, &column.runs, run);
    return column;
}

/* The server gives 100. Each client has it alone for one second, so their means add up to 150. */
TEST(a_total_leaves_out_the_time_when_a_client_had_the_server_alone)
{
    struct matrix_column clients[] = {client(0, 100, 60), client(SECOND, 40, 100)};
    struct total total =
        totals_of(&test_arena, (struct matrix_columns){clients, .count = 2}).items[0];
    assert_string_equal(total.metrics.items[0].name, "bandwidth");
    assert_near(total.metrics.items[0].median, 100, 1e-6);
    assert_near(total.clients.items[0].share, 0.6, 1e-6);
    assert_contains(joined(total.warnings), "the starts were up to 1.00 s apart");
}

TEST(a_long_sample_is_not_taken_again_for_its_cache)
{
    const char *durations[] = {"1s", "1h"};
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        struct run run = made_up_case(
            arena_printf(&test_arena, "{\"file_size\": 4096, \"duration\": \"%s\"}", durations[i]),
            1);
        struct measurement measurement = {.arena = &test_arena, .run = &run};
        struct sample sample = timed_sample(1e6, 0);
        assert_int_equal(cache_check_wants_retake(&measurement, &sample, 0.5), i == 0);
    }
}
