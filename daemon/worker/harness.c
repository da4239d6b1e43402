#include "worker/harness.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "worker/latency.h"
#include "worker/protocol.h"
#include "worker/usage.h"

/* After a shorter iteration, reading the counters would add more to them than the little that
 * happens off the clock. */
#define WORTH_STOPPING_COUNTERS (30 * MICROSECOND)

struct plan {
    int64_t warmup_iterations;
    int64_t warmup_ns;
    int64_t iterations;
    int64_t min_duration_ns;
    bool pause;
};

struct tally {
    int64_t iterations;
    int64_t elapsed_ns;
    int64_t bytes;
    int64_t operations;
    int64_t chunks;
    int64_t longest_stalls_ns; /* one of each iteration */
    struct usage usage;
};

struct harness {
    const struct strategy *strategy;
    struct work work;
    bool started;
};

static void collect_lanes(struct work *work, struct tally *tally)
{
    for (struct lane *lane = work->lanes; lane < work->lanes + work->lane_count; lane++) {
        tally->bytes += lane->bytes;
        tally->operations += lane->operations;
        tally->chunks += lane->chunks;
        *lane = (struct lane){.buffer = lane->buffer};
    }
}

static void iterate(struct harness *harness, struct tally *tally)
{
    const struct strategy *strategy = harness->strategy;
    const struct workload *workload = strategy->workload;
    struct work *work = &harness->work;
    work->longest_stall_ns = 0;
    if (workload->reset) {
        usage_stop_cpu(&tally->usage);
        workload->reset(work);
    }

    usage_start_cpu(&tally->usage);
    int64_t began = clock_steady_ns();
    if (!harness->started && strategy->start)
        strategy->start(work);
    strategy->iterate(work);
    int64_t elapsed = clock_steady_ns() - began;
    if (elapsed > WORTH_STOPPING_COUNTERS)
        usage_stop_cpu(&tally->usage);

    harness->started = true;
    tally->iterations++;
    tally->elapsed_ns += elapsed;
    /* Blocking code would stall a loop that called it for as long as it runs. */
    tally->longest_stalls_ns += work->longest_stall_ns ? work->longest_stall_ns : elapsed;
    if (workload->settle)
        workload->settle(work);
    collect_lanes(work, tally);
}

static void warm_up(struct harness *harness, const struct plan *plan)
{
    struct tally ignored = {0};
    int64_t until = clock_steady_ns() + plan->warmup_ns;
    harness->work.warming = true;
    while (ignored.iterations < plan->warmup_iterations || clock_steady_ns() < until)
        iterate(harness, &ignored);
    harness->work.warming = false;
}

static struct tally measure(struct harness *harness, const struct plan *plan)
{
    struct tally tally = {0};
    harness->work.pool_round_trips = 0;
    harness->work.completed_steps = 0;
    harness->work.concurrency_reached = 1;
    latency_reset();
    usage_begin_io(&tally.usage);
    while (tally.iterations < plan->iterations || tally.elapsed_ns < plan->min_duration_ns)
        iterate(harness, &tally);
    usage_stop_cpu(&tally.usage);
    usage_end_io(&tally.usage);
    return tally;
}

static json_t *report(const struct work *work, const struct tally *tally, int64_t resident_before)
{
    int64_t peak = usage_peak_resident_bytes();
    json_t *counters = usage_to_json(&tally->usage);
    json_set_integer(counters, "pool_round_trips", work->pool_round_trips);
    json_set_integer(counters, "longest_stall_ns", tally->longest_stalls_ns);
    if (json_object_get(work->settings, "steps"))
        json_set_integer(counters, "completed_steps", work->completed_steps);

    if (tally->chunks)
        json_set_integer(counters, "io_operations", tally->chunks);

    json_t *result =
        json_pack("{s:s, s:b, s:o, s:O, s:O?}", "event", "result", "verified", work->checking,
                  "counters", counters, "warnings", work->warnings, "chosen", work->chosen);
    json_set_integer(result, "iterations", tally->iterations);
    json_set_integer(result, "elapsed_ns", tally->elapsed_ns);
    json_set_integer(result, "bytes", tally->bytes);
    json_set_integer(result, "operations", tally->operations);
    json_set_integer(result, "concurrency_reached", work->concurrency_reached);
    json_set_integer(result, "peak_rss_bytes", peak);
    json_set_integer(result, "rss_growth_bytes", larger(0, peak - resident_before));
    json_object_set_new(result, "latency_histogram", latency_to_json());
    return result;
}

json_t *harness_run(const struct strategy *strategy, json_t *request)
{
    /* Static, because pool threads refer to it until the process exits. */
    static struct harness harness;
    struct work *work = &harness.work;
    const struct plan plan = {
        .warmup_iterations = json_get_integer(request, "warmup_iterations"),
        .warmup_ns = json_get_integer(request, "warmup_ns"),
        .iterations = larger(1, json_get_integer(request, "iterations")),
        .min_duration_ns = json_get_integer(request, "min_duration_ns"),
        .pause = json_get_flag(request, "pause"),
    };
    harness.strategy = strategy;
    work_init(work, request);
    work->checking = json_text_is(request, "mode", "check");
    json_decref(request);
    usage_reset_peak();
    int64_t resident_before = usage_resident_bytes();

    if (strategy->plan)
        strategy->plan(work);
    work_make_lanes(work);
    strategy->workload->prepare(work);

    warm_up(&harness, &plan);
    if (plan.pause)
        protocol_pause();
    struct tally tally = measure(&harness, &plan);
    return report(work, &tally, resident_before);
}
