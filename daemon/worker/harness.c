#include "worker/harness.h"

#include "base/clock.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* After a shorter iteration, reading the counters would add more to them than the little that
 * happens off the clock. */
#define WORTH_STOPPING_COUNTERS (30 * MICROSECOND)

/* Sums over iterations. */
struct tally {
    int64_t iterations;
    int64_t elapsed_ns;
    int64_t bytes;
    int64_t operations;
    int64_t chunks;
    int64_t longest_stalls_ns; /* one of each iteration */
    struct cpu_usage cpu;
    struct io_usage io;
    bool counting_cpu;
    bool io_unknown;
};

/* Starting subtracts the kernel's counters from the tally, and stopping adds them. */
static void count_cpu(struct tally *tally, bool counting)
{
    if (tally->counting_cpu == counting)
        return;
    tally->counting_cpu = counting;
    int64_t sign = counting ? -1 : 1;
    struct cpu_usage now = self_cpu_usage();
    tally->cpu.user_ns += sign * now.user_ns;
    tally->cpu.system_ns += sign * now.system_ns;
    tally->cpu.minor_faults += sign * now.minor_faults;
    tally->cpu.major_faults += sign * now.major_faults;
    tally->cpu.voluntary_switches += sign * now.voluntary_switches;
    tally->cpu.involuntary_switches += sign * now.involuntary_switches;
}

/* The same for I/O. It is counted between iterations too, since releasing memory causes none. */
static void count_io(struct tally *tally, bool counting)
{
    int64_t sign = counting ? -1 : 1;
    struct io_usage now;
    tally->io_unknown |= !self_io_usage(&now);
    tally->io.read_calls += sign * now.read_calls;
    tally->io.write_calls += sign * now.write_calls;
    tally->io.storage_read_bytes += sign * now.storage_read_bytes;
    tally->io.storage_write_bytes += sign * now.storage_write_bytes;
}

static void collect_lanes(struct work *work, struct tally *tally)
{
    for (struct lane *lane = work->lanes; lane < work->lanes + work->lane_count; lane++) {
        tally->bytes += lane->bytes;
        tally->operations += lane->operations;
        tally->chunks += lane->chunks;
        *lane = (struct lane){.buffer = lane->buffer};
    }
}

static void iterate(struct work *work, struct tally *tally)
{
    const struct strategy *strategy = work->strategy;
    const struct native_workload *workload = work->workload;
    work->longest_stall_ns = 0;
    if (workload->reset) {
        count_cpu(tally, false);
        count_io(tally, false);
        workload->reset(work);
        count_io(tally, true);
    }

    count_cpu(tally, true);
    int64_t began = clock_steady_ns();
    if (!work->started && strategy->start)
        strategy->start(work);
    strategy->iterate(work);
    int64_t elapsed = clock_steady_ns() - began;
    if (elapsed > WORTH_STOPPING_COUNTERS)
        count_cpu(tally, false);

    work->started = true;
    tally->iterations++;
    tally->elapsed_ns += elapsed;
    /* Blocking code would stall a loop that called it for as long as it runs. */
    tally->longest_stalls_ns += work->longest_stall_ns ? work->longest_stall_ns : elapsed;
    if (workload->settle)
        workload->settle(work);
    collect_lanes(work, tally);
}

static void warm_up(struct work *work)
{
    const struct sample_request *request = work->request;
    struct tally ignored = {0};
    int64_t until = clock_steady_ns() + request->warmup_ns;
    work->warming = true;
    while (ignored.iterations < request->warmup_iterations || clock_steady_ns() < until)
        iterate(work, &ignored);
    work->warming = false;
}

static void add_counter(const struct work *work, struct sample *sample, const char *name,
                        int64_t value)
{
    figures_set(work->arena, &sample->counters, name, (double)value);
}

static void report_counters(const struct work *work, const struct tally *tally,
                            struct sample *sample)
{
    add_counter(work, sample, "user_cpu_ns", tally->cpu.user_ns);
    add_counter(work, sample, "system_cpu_ns", tally->cpu.system_ns);
    add_counter(work, sample, "minor_page_faults", tally->cpu.minor_faults);
    add_counter(work, sample, "major_page_faults", tally->cpu.major_faults);
    add_counter(work, sample, "voluntary_context_switches", tally->cpu.voluntary_switches);
    add_counter(work, sample, "involuntary_context_switches", tally->cpu.involuntary_switches);
    if (!tally->io_unknown) {
        add_counter(work, sample, "read_calls", tally->io.read_calls);
        add_counter(work, sample, "write_calls", tally->io.write_calls);
        add_counter(work, sample, "storage_read_bytes", tally->io.storage_read_bytes);
        add_counter(work, sample, "storage_write_bytes", tally->io.storage_write_bytes);
    }
    add_counter(work, sample, "pool_round_trips", work->pool_round_trips);
    add_counter(work, sample, "longest_stall_ns", tally->longest_stalls_ns);
    if (tally->chunks)
        add_counter(work, sample, "io_operations", tally->chunks);
}

static void measure(struct work *work, struct sample *sample)
{
    struct tally tally = {0};
    work->pool_round_trips = 0;
    work->concurrency_reached = 1;
    latency_reset();
    count_io(&tally, true);
    while (tally.iterations < larger(1, work->request->iterations) ||
           tally.elapsed_ns < work->request->min_duration_ns)
        iterate(work, &tally);
    count_cpu(&tally, false);
    count_io(&tally, false);

    sample->peak_rss_bytes = (double)self_peak_resident_bytes();
    sample->verified = work->checking;
    sample->iterations = tally.iterations;
    sample->elapsed_ns = (double)tally.elapsed_ns;
    sample->bytes = tally.bytes;
    sample->operations = tally.operations;
    sample->concurrency_reached = (double)work->concurrency_reached;
    sample->latency_histogram = latency_to_pairs(work->arena);
    sample->chosen = work->chosen;
    sample->warnings = work->warnings;
    report_counters(work, &tally, sample);
    if (work->workload->report)
        work->workload->report(work, sample);
}

static void make_lanes(struct work *work)
{
    size_t size = (size_t)work->lane_count * sizeof *work->lanes;
    work->lanes = aligned_alloc(_Alignof(struct lane), size);
    if (!work->lanes)
        protocol_fail_call("allocate", "lanes", ENOMEM);
    memset(work->lanes, 0, size);
}

static void take_sample(struct work *work, struct sample *sample)
{
    work_read_request(work);
    if (work->workload->set_up)
        work->workload->set_up(work);
    /* The memory that parsing the request took is not the case's. */
    memory_return_unused();
    self_reset_peak_resident();
    int64_t resident_before = self_resident_bytes();

    if (work->strategy->plan)
        work->strategy->plan(work);
    make_lanes(work);
    if (work->workload->prepare)
        work->workload->prepare(work);
    warm_up(work);
    if (work->request->pause)
        protocol_pause();
    measure(work, sample);
    sample->rss_growth_bytes = (double)larger(0, (int64_t)sample->peak_rss_bytes - resident_before);
}

static const char *obstacle_of(const struct strategy *strategy)
{
    return strategy->obstacle ? strategy->obstacle() : NULL;
}

static struct unavailable_strategies list_unavailable(struct arena *arena)
{
    /* Even an empty list is sent. */
    struct unavailable_strategies list = {.items = arena_alloc(arena, 0, 0)};
    for (const struct native_workload *const *workload = native_workloads; *workload; workload++) {
        for (const struct strategy *const *each = (*workload)->strategies; *each; each++) {
            const char *reason = obstacle_of(*each);
            if (reason)
                LIST_ADD(arena, &list, {(*workload)->name, (*each)->name, reason});
        }
    }
    return list;
}

static void find_strategy(struct work *work)
{
    const struct bench_case *bench = work->bench;
    for (const struct native_workload *const *workload = native_workloads; *workload; workload++) {
        for (const struct strategy *const *each = (*workload)->strategies; *each; each++) {
            if (string_is((*workload)->name, bench->workload) &&
                string_is((*each)->name, bench->strategy)) {
                work->workload = *workload;
                work->strategy = *each;
            }
        }
    }
    const char *reason = work->strategy ? obstacle_of(work->strategy)
                                        : "this worker has no such workload and strategy";
    if (reason)
        protocol_fail(RUN_UNSUPPORTED, "%s", reason);
}

void harness_run(struct arena *arena, struct sample *sample)
{
    /* Static, because pool threads refer to it until the process exits. */
    static struct work work;
    const struct sample_request *request = protocol_read_request(arena);
    work = (struct work){.arena = arena, .request = request, .bench = &request->bench};
    record_init(&sample_type, sample);
    if (request->mode == REQUEST_DESCRIBE) {
        sample->unavailable = list_unavailable(arena);
        return;
    }
    find_strategy(&work);
    take_sample(&work, sample);
}
