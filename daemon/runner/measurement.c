#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/metric.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_RETAKES = 3 };

/* The sample figures that are neither counters nor latencies. The run has its own fields for their
 * medians. */
static const char *const other_figures[] = {
    "iterations",   "peak_rss_bytes", "rss_growth_bytes", "concurrency_reached", "output_bytes",
    "other_cpu_ns", "steal_ns",       "other_io_bytes",   "resident_fraction",   NULL};

void measurement_init(struct arena *arena, struct measurement *measurement, struct run *run,
                      const struct planned_case *planned)
{
    *measurement = (struct measurement){arena, run, .cache_verdict = CACHE_ACHIEVED};
    record_init(&run_type, run);
    run_set_case(run, planned);
    run->started_at = clock_unix_ms();
}

void measurement_end(struct measurement *measurement, enum run_state state, const char *message)
{
    if (measurement->run->state)
        return;
    measurement->run->state = state;
    measurement->run->error = arena_printable(measurement->arena, message);
}

static bool accounts_for_work(struct measurement *measurement, const struct sample *sample,
                              int64_t iterations)
{
    const struct prepared_case *prepared = &measurement->prepared;
    struct error error = {0};
    if (!(sample->elapsed_ns > 0))
        error_set(&error, ERROR_SYSTEM, "the worker reported no time");
    else if (sample->elapsed_ns > (double)INT64_MAX)
        error_set(&error, ERROR_SYSTEM, "the worker reported a time of centuries");
    else if (sample->iterations != iterations)
        error_set(&error, ERROR_SYSTEM,
                  "verification failed: expected %" PRId64 " iterations, but got %" PRId64,
                  iterations, sample->iterations == NONE ? 0 : sample->iterations);
    else
        prepared->workload->check_sample(&measurement->run->bench, prepared->dataset.totals, sample,
                                         &error);
    if (error.kind)
        measurement_end(measurement, RUN_FAILED, error.detail);
    return !measurement->run->state;
}

void measurement_add_check(struct measurement *measurement, const struct sample *sample)
{
    if (!sample->verified)
        measurement_end(measurement, RUN_FAILED,
                        "verification failed: the worker did not check its work");
    if (!accounts_for_work(measurement, sample, 1))
        return;
    measurement->check = record_copy(measurement->arena, &sample_type, sample);
    FOR_EACH (warning, sample->warnings)
        WARN(measurement, "%s", *warning);
}

static void add_figure(struct measurement *measurement, const char *name, double value)
{
    sample_figures_add(measurement->arena, &measurement->run->sample_figures, name, value);
}

/* Empty for NULL. */
static struct figures percentiles_of(struct arena *arena, const struct histogram *histogram)
{
    static const struct figure shares[] = {{"min", 0},    {"p50", 0.5},    {"p90", 0.9},
                                           {"p99", 0.99}, {"p999", 0.999}, {"p9999", 0.9999},
                                           {"max", 1}};
    struct figures figures = {0};
    if (!histogram)
        return figures;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        LIST_ADD(arena, &figures, {shares[i].name, histogram_quantile(histogram, shares[i].value)});
    LIST_ADD(arena, &figures, {"mean", round(histogram_mean(histogram))});
    return figures;
}

/* Each sample keeps its own percentiles, which is what gives them an interval. */
static void add_latencies(struct measurement *measurement, const char *kind, struct value pairs,
                          struct histogram **pooled)
{
    if (!pairs.kind)
        return;
    LOCAL_ARENA(scratch);
    struct histogram *own = ARENA_NEW(&scratch, struct histogram, 1);
    histogram_add_pairs(own, pairs);
    struct figures percentiles = percentiles_of(&scratch, own);
    FOR_EACH (percentile, percentiles) {
        const struct metric *metric =
            metric_find(&scratch, arena_printf(&scratch, "%s_%s", kind, percentile->name));
        if (metric)
            add_figure(measurement, metric->figure, percentile->value);
    }
    *pooled = *pooled ? *pooled : ARENA_NEW(measurement->arena, struct histogram, 1);
    histogram_merge(*pooled, own);
}

static bool is_counter(const char *figure)
{
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (metric->percentile && string_is(metric->figure, figure))
            return false;
    return choice_find(other_figures, figure) < 0;
}

static bool is_meaningful(const struct measurement *measurement, const char *counter)
{
    return !measurement->prepared.disk.hides_cache_hits ||
           !string_is(counter, "storage_read_bytes");
}

/* A local file system makes each direct write that extends a file wait for the one before. Random
 * writes mostly fill holes, but ext4 holds the file's lock until a blocking one has ended. */
static bool may_be_serialised(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    const struct prepared_case *prepared = &measurement->prepared;
    unsigned traits = case_traits(bench);
    bool shares_files = traits & TRAIT_SPLITS_FILES && bench->concurrency != 1 &&
                        bench->chunk_size && bench->chunk_size < prepared->dataset.totals.largest;
    return shares_files && prepared->dataset.made_by_case && bench->cache == CACHE_DIRECT &&
           !prepared->disk.remote && !(traits & TRAIT_QUEUES && bench->access == ACCESS_RANDOM);
}

static const char *why_missed(const struct measurement *measurement)
{
    const struct disk_info *disk = &measurement->prepared.disk;
    if (disk->in_memory)
        return "The target is held in memory; choose one on a disk";
    if (measurement->run->bench.cache == CACHE_WARM)
        return "Something evicted them; use less data or an idle machine";
    if (disk->own_cache)
        return arena_printf(measurement->arena, "The rest came from %s, or was compressed",
                            disk->own_cache);
    if (measurement->run->bench.cache == CACHE_DIRECT)
        return "The file system compresses them, has a cache of its own or ignores direct I/O, as "
               "btrfs does unless buffer is \"reuse\"";
    return "The file system compresses them or has a cache of its own, or another process uses "
           "them";
}

static enum cache_verdict judge_reading(struct measurement *measurement,
                                        struct cache_evidence evidence)
{
    enum cache_mode mode = measurement->run->bench.cache;
    enum cache_verdict verdict = page_cache_judge(mode, evidence);
    if (verdict == CACHE_MISSED && measurement->cache_verdict != CACHE_MISSED)
        WARN(measurement,
             "cache \"%s\" was not achieved, so the run stays out of history: a sample read %s "
             "from storage for %s of files. %s",
             cache_mode_names[mode], units_size(evidence.storage_bytes).text,
             units_size(evidence.file_bytes).text, why_missed(measurement));
    return verdict;
}

static enum cache_verdict judge_writing(struct measurement *measurement,
                                        struct cache_evidence evidence)
{
    const struct bench_case *bench = &measurement->run->bench;
    bool direct = bench->cache == CACHE_DIRECT;
    enum cache_verdict verdict = direct ? page_cache_judge(CACHE_DIRECT, evidence) : CACHE_UNKNOWN;
    if (verdict == CACHE_MISSED)
        WARN(measurement, "cache \"direct\" was not achieved, so the run stays out of history: %s",
             evidence.resident_fraction > 0 && !evidence.in_memory
                 ? "the file system wrote through the page cache"
                 : "the data did not all go to a disk");
    else if (evidence.in_memory && bench->fsync != FSYNC_NONE)
        WARN(measurement, "the target is held in memory, so fsync does nothing");
    else if (!direct && !evidence.in_memory && bench->fsync == FSYNC_NONE)
        WARN(measurement, "without fsync this times the page cache, and not the disk");
    return verdict;
}

static struct cache_evidence evidence_of(const struct measurement *measurement,
                                         const struct sample *sample, double resident_fraction)
{
    const struct prepared_case *prepared = &measurement->prepared;
    bool writes = prepared->dataset.made_by_case;
    const char *counter = writes ? "storage_write_bytes" : "storage_read_bytes";
    /* Only the first pass over a file reads it from storage, but every pass writes. */
    int64_t passes = writes ? measurement->run->bench.passes : 1;
    if (writes)
        resident_fraction =
            measurement->check ? measurement->check->written_resident_fraction : NAN;
    /* A cache of the file system's own is not the page cache, and writes into it count as stored.
     */
    bool uncounted = writes ? prepared->disk.own_cache != NULL : prepared->disk.hides_cache_hits;
    double stored = uncounted ? NAN : figures_get(sample->counters, counter);
    return (struct cache_evidence){
        .resident_fraction = prepared->disk.own_cache ? NAN : resident_fraction,
        .storage_bytes = stored / (double)sample->iterations,
        .file_bytes = (double)(prepared->dataset.totals.bytes * passes),
        .remote = prepared->disk.remote,
        .in_memory = prepared->disk.in_memory,
        .writes = writes,
    };
}

/* A kernel may reclaim idle pages at any moment, of the files or of the worker's own program. One
 * such accident should not cost the whole run its place in history. */
bool measurement_wants_retake(struct measurement *measurement, const struct sample *sample,
                              double resident_fraction)
{
    struct run_cache *cache = &measurement->run->cache;
    if (measurement->run->bench.cache != CACHE_WARM || measurement->prepared.dataset.made_by_case ||
        cache->retaken_samples == MAX_RETAKES ||
        page_cache_judge(CACHE_WARM, evidence_of(measurement, sample, resident_fraction)) !=
            CACHE_MISSED)
        return false;
    cache->retaken_samples = larger(0, cache->retaken_samples) + 1;
    return true;
}

void measurement_add_sample(struct measurement *measurement, const struct sample *sample,
                            struct observations seen)
{
    if (!accounts_for_work(measurement, sample, larger(1, sample->iterations)))
        return;
    const struct disk_info *disk = &measurement->prepared.disk;
    double iterations = (double)sample->iterations;
    LIST_ADD(measurement->arena, &measurement->run->samples_ns,
             to_thousandths(sample->elapsed_ns / iterations));
    add_figure(measurement, "iterations", iterations);
    FOR_EACH (counter, sample->counters)
        if (is_meaningful(measurement, counter->name))
            add_figure(measurement, counter->name, to_thousandths(counter->value / iterations));
    add_figure(measurement, "peak_rss_bytes", sample->peak_rss_bytes);
    add_figure(measurement, "rss_growth_bytes", sample->rss_growth_bytes);
    add_figure(measurement, "concurrency_reached",
               may_be_serialised(measurement) ? NAN : sample->concurrency_reached);
    add_figure(measurement, "output_bytes", seen.output_bytes);
    noise_add_sample(measurement, seen.noise);
    add_figure(measurement, "resident_fraction", disk->own_cache ? NAN : seen.resident_fraction);

    add_latencies(measurement, "latency", sample->latency_histogram, &measurement->latencies);
    add_latencies(measurement, "sync_latency", sample->sync_latency_histogram,
                  &measurement->sync_latencies);
    if (!measurement->run->bench.cache)
        return;
    enum cache_verdict verdict =
        (measurement->prepared.dataset.made_by_case ? judge_writing : judge_reading)(
            measurement, evidence_of(measurement, sample, seen.resident_fraction));
    if (verdict < measurement->cache_verdict)
        measurement->cache_verdict = verdict;
}

static double median_of(const struct run *run, const char *name)
{
    const struct sample_figure *figure = sample_figures_find(run->sample_figures, name);
    return figure ? stats_median(figure->values) : NAN;
}

static void summarise(const struct measurement *measurement, const struct sample *check)
{
    struct run *run = measurement->run;
    double seconds = stats_median(run->samples_ns) / SECOND;
    run->chosen = check->chosen;
    run->bytes = (double)check->bytes;
    run->operations = (double)check->operations;
    run->iterations = round(median_of(run, "iterations"));
    run->iterations_per_second = 1 / seconds;
    run->bytes_per_second = round(run->bytes / seconds);
    run->operations_per_second = run->operations / seconds;
    run->io_operations_per_second = median_of(run, "io_operations") / seconds;
    run->peak_rss_bytes = median_of(run, "peak_rss_bytes");
    run->rss_growth_bytes = median_of(run, "rss_growth_bytes");
    run->concurrency_reached = median_of(run, "concurrency_reached");
    run->output_bytes = median_of(run, "output_bytes");
    run_summarise_time(run);
    run->latency_ns = percentiles_of(measurement->arena, measurement->latencies);
    run->sync_latency_ns = percentiles_of(measurement->arena, measurement->sync_latencies);
    if (!run->samples_ns.count)
        return;

    FOR_EACH (figure, run->sample_figures)
        if (is_counter(figure->name))
            figures_set(measurement->arena, &run->counters, figure->name,
                        median_of(run, figure->name));
    /* A runtime may count in the check what would slow a sample to count. */
    FOR_EACH (counter, check->counters)
        if (isnan(figures_get(run->counters, counter->name)) &&
            is_meaningful(measurement, counter->name))
            figures_set(measurement->arena, &run->counters, counter->name, counter->value);
    if (run->bench.cache && measurement->cache_verdict != CACHE_UNKNOWN)
        run->cache.achieved = measurement->cache_verdict == CACHE_ACHIEVED ? ANSWER_YES : ANSWER_NO;
    run->cache.resident_fraction = median_of(run, "resident_fraction");
    run->cache.storage_read_bytes = figures_get(run->counters, "storage_read_bytes");
}

static void warn_of_settings(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    if (measurement->run->shared)
        WARN(measurement, "the job was not exclusive, so other jobs may have slowed it; the run "
                          "stays out of history");
    if (bench->cache == CACHE_COLD && bench->passes > 1)
        WARN(measurement, "only the first pass is cold; use copies instead of passes");
    if (may_be_serialised(measurement))
        WARN(
            measurement,
            "these direct writes extend their file, and file systems such as ext4 and XFS take "
            "them one at a time. The disk may have seen a queue depth of 1, so concurrency_reached "
            "is null; strategy \"tuned\" reserves the space first");
}

/* Of the caches that lie beyond the page cache. */
static void warn_of_caches(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    const struct disk_info *disk = &measurement->prepared.disk;
    bool writes = measurement->prepared.dataset.made_by_case;
    bool judged = bench->cache == CACHE_DIRECT || (bench->cache && !writes);
    if (judged && disk->own_cache && (writes || disk->hides_cache_hits))
        WARN(measurement,
             "whether cache \"%s\" was achieved is unknown: the system does not tell what %s, "
             "took or served",
             cache_mode_names[bench->cache], disk->own_cache);
    if (bench->cache == CACHE_WARM)
        return;
    if (disk->remote)
        WARN(measurement, "the file server may have answered from its own cache");
    FOR_EACH (drive, disk->drives)
        if (bench->cache && drive->uses_memory)
            WARN(measurement,
                 "the device %s may have answered from memory: it is a RAM disk, or a loop device "
                 "without --direct-io",
                 drive->name);
}

void measurement_finish(struct measurement *measurement, struct map machine, bool shared)
{
    struct arena *arena = measurement->arena;
    struct run *run = measurement->run;
    const struct sample *check = measurement->check;
    run->cache.requested = run->bench.cache;
    run->verified = check && run->state != RUN_FAILED;
    run->shared = shared;
    if (check)
        summarise(measurement, check);
    if (run->samples_ns.count) {
        warn_of_settings(measurement);
        warn_of_caches(measurement);
    }
    noise_report(measurement);

    struct value disk = {0};
    if (measurement->prepared.file_cache) {
        disk = value_of_map(host_describe_disk(arena, &measurement->prepared.disk));
        map_set(arena, &disk.map, "target", value_of_text(run->bench.target));
    }
    map_update(arena, &run->conditions, machine);
    map_set(arena, &run->conditions, "disk", disk);
    map_set(arena, &run->conditions, "runtime_version",
            value_of_text(check ? check->version : NULL));
    map_set(arena, &run->conditions, "versions",
            check && check->versions.items ? value_of_map(check->versions) : (struct value){0});
}
