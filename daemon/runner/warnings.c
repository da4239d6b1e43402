/* What a run's figures do not say by themselves: where its work was not what it looks like, and
 * what limited it. */
#include "runner/measurement.h"

#include "base/numbers.h"
#include "model/metric.h"

#include <inttypes.h>

/* A thread that is busy for this share of the time hardly waits for a disk. */
#define BUSY_SHARE 0.85
/* Submitting takes time too, so a drive never sees the whole depth. */
#define LEAST_SHARE_OF_DEPTH 0.25

/* A local file system makes each direct write that extends a file wait for the one before. Random
 * writes mostly fill holes, but ext4 holds the file's lock until a blocking one has ended. */
bool measurement_may_be_serialised(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    const struct prepared_case *prepared = &measurement->prepared;
    unsigned traits = case_traits(bench);
    bool shares_files = traits & TRAIT_SPLITS_FILES && bench->concurrency != 1 &&
                        bench->chunk_size && bench->chunk_size < prepared->dataset.totals.largest;
    return shares_files && prepared->dataset.made_by_case && bench->cache == CACHE_DIRECT &&
           !prepared->disk.remote && !(traits & TRAIT_QUEUES && bench->access == ACCESS_RANDOM);
}

static void warn_of_settings(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    if (measurement->run->shared)
        WARN(measurement, "the job was not exclusive, so other jobs may have slowed it; the run "
                          "stays out of history");
    if (bench->cache == CACHE_COLD && bench->passes > 1)
        WARN(measurement, "only the first pass is cold; use copies instead of passes");
    if (bench->cache == CACHE_COLD && !case_takes_each_once(bench))
        WARN(measurement, "a chunk that comes again is then in the page cache; use cache "
                          "\"direct\" to time the disk alone");
    if (measurement->prepared.dataset.made_by_case && bench->duration_ns)
        WARN(measurement, "the first round makes the files and later rounds overwrite them, which "
                          "is other work; set overwrite to time one kind");
    else if (measurement->prepared.dataset.made_by_case && bench->access == ACCESS_RANDOM)
        WARN(measurement, "these random writes fill holes in new files, so they time the "
                          "allocation of space too; set overwrite to time the writes alone");
    if (measurement->prepared.on_device && bench->buffer && bench->buffer != BUFFER_REUSE)
        WARN(measurement, "on a block device the buffers are always reused, whatever buffer says");
    double share = run_share_of_rate(measurement->run);
    if (share < RATE_KEPT_UP)
        WARN(measurement,
             "it kept up only %.1f%% of its rate, so chunks queued, and their latency grows with "
             "the length of a sample",
             share * 100);
    if (measurement_may_be_serialised(measurement))
        WARN(
            measurement,
            "these direct writes extend their file, and file systems such as ext4 and XFS take "
            "them one at a time. The disk may have seen a queue depth of 1, so concurrency_reached "
            "is null; set overwrite, or use strategy \"tuned\", which reserves the space first");
}

static double busy_threads(const struct run *run)
{
    double chosen = value_number(map_get(run->chosen, "threads"));
    double submitters = (double)larger(1, run->bench.submitters);
    double threads =
        case_traits(&run->bench) & TRAIT_QUEUES ? submitters : run->concurrency_reached;
    return fmin(isnan(chosen) ? fmax(threads, submitters) : chosen,
                (double)machine_count_processors());
}

/* Returns whether it was the limit. A rate that is kept up waits without sleeping. */
static bool warn_of_processor(const struct measurement *measurement)
{
    const struct run *run = measurement->run;
    bool meant_for_disk = run->bench.duration_ns || run->bench.cache != CACHE_WARM;
    if (!measurement->prepared.is_load || !meant_for_disk || run_share_of_rate(run) >= RATE_KEPT_UP)
        return false;
    LOCAL_ARENA(arena);
    double cores = metric_median(metric_find(&arena, "cpu"), run) / stats_median(run->samples_ns);
    if (!(cores >= BUSY_SHARE * busy_threads(run)))
        return false;
    WARN(measurement,
         "the processor was the limit, and not the disk: the case kept %.1f cores busy; %s", cores,
         run->bench.cache == CACHE_WARM ? "use cache \"direct\" to reach the disk"
         : busy_threads(run) < (double)machine_count_processors()
             ? "add submitters"
             : "use larger chunks, or a machine with more cores");
    return true;
}

static void warn_of_queue_depth(const struct measurement *measurement)
{
    const struct run *run = measurement->run;
    if (run->bench.cache == CACHE_DIRECT && !case_has_rate(&run->bench) &&
        run->concurrency_reached * LEAST_SHARE_OF_DEPTH >= 1 && measurement->prepared.is_load &&
        run->device_queue_depth < run->concurrency_reached * LEAST_SHARE_OF_DEPTH)
        WARN(measurement,
             "the case had up to %.0f chunks in flight, but the drive saw a queue depth of %.1f on "
             "average; they waited or were merged on the way, or took too little time to pile up",
             run->concurrency_reached, run->device_queue_depth);
}

static void warn_of_changing_speed(const struct measurement *measurement)
{
    const struct run *run = measurement->run;
    if (run->steady_state && !run->steady_state->reached)
        WARN(measurement,
             "the speed had not settled after %" PRId64 " rounds, so these are no steady figures; "
             "give a longer duration",
             run->steady_state->rounds);
    else if (run->cliff && !run->steady_state)
        WARN(measurement,
             "the speed fell to %.0f%% after %s and stayed down, so the run's figures may mix two "
             "speeds; set steady_state to measure the later one",
             run->cliff->ratio * 100, units_size(run->cliff->after_bytes).text);
}

void warn_of_shared_blocks(const struct measurement *measurement, enum block_sharing sharing)
{
    measurement->run->shared_reference |= sharing == BLOCKS_SHARED;
    if (sharing == BLOCKS_SHARED)
        WARN(measurement, "the file system made these copies share their source's blocks, so no "
                          "data was moved, and they are not ranked against real copies");
    if (sharing == BLOCKS_UNKNOWN && !measurement->prepared.disk.in_memory &&
        case_traits(&measurement->run->bench) & TRAIT_MAY_CLONE)
        WARN(measurement, "this strategy lets the file system share blocks, or a server make the "
                          "copy, and this file system does not say whether it did");
}

void warnings_report(const struct measurement *measurement)
{
    warn_of_settings(measurement);
    if (!warn_of_processor(measurement))
        warn_of_queue_depth(measurement);
    warn_of_changing_speed(measurement);
}
