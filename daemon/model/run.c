#include "model/run.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "model/metric.h"

#include <math.h>
#include <string.h>

const char *const cache_mode_names[] = {"", "warm", "cold", "direct", NULL};

/* spec/settings.c has the meaning, the bounds and the default of each. */
#define RECORD struct bench_case
RECORD_TYPE(bench_case_type, "Case", "Every setting that applies to a case, with sizes in bytes.",
            .keeps_map = true) = {
    FIELD(workload, 0),
    FIELD(runtime, 0),
    FIELD(strategy, 0),
    FIELD(target, 0),
    FIELD(corpus, 0),
    FIELD(file_sizes, 0),
    FIELD(copies, 0),
    FIELD(passes, 0),
    FIELD(concurrency, 0),
    CHOICE_NAMED("concurrency", concurrency_word, NAMES("unbounded"), 0),
    FIELD(pool_size, 0),
    CHOICE_NAMED("pool_size", pool_word, NAMES("match"), 0),
    FIELD(chunk_size, 0),
    CHOICE_NAMED("chunk_size", chunk_word, NAMES("whole", "auto"), 0),
    FIELD(buffer_offset, 0),
    FIELD_NAMED("warmup", warmup_iterations, 0),
    FIELD_NAMED("warmup", warmup_ns, AS_DURATION),
    CHOICE(access, NAMES("sequential", "random"), 0),
    CHOICE(fsync, NAMES("none", "file", "chunk"), 0),
    CHOICE(buffer, NAMES("keep", "free", "concat", "concat_free", "reuse"), 0),
    CHOICE(encoding, NAMES("none", "utf8"), 0),
    CHOICE(cache, cache_mode_names, 0),
    FIELD_NAMED("duration", duration_ns, AS_DURATION),
    FIELD(max_passes, 0),
    FIELD(steady_state, 0),
    FIELD(alongside, 0),
    FIELD(runtime_kind, 0),
    FIELD(loop_delay, 0),
    FIELD(benchmark, 0),
    FIELD(revision, 0),
    FIELD(parameters, 0),
    FIELD(overwrite, 0),
    FIELD(preallocate, 0),
    FIELD(read_percent, 0),
    FIELD(submitters, 0),
    CHOICE(sync_call, NAMES("fsync", "fdatasync", "o_dsync", "o_sync"), 0),
    FIELD(sync_every, 0),
    FIELD(rate, 0),
    FIELD_NAMED("rate", byte_rate, 0),
    FIELD(chunk_mix, 0),
    FIELD(distribution, 0),
    FIELD(huge_pages, 0),
    FIELD(latency, 0),
    {0},
};
#undef RECORD

#define RECORD struct planned_case
RECORD_TYPE(planned_case_type, NULL, "A case of a job, with its names.") = {
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, REQUIRED),
    FIELD(label, NULLABLE, "The label of its entry of `cases`."),
    FIELD(unsupported, OPTIONAL, "Why no machine could run it."),
    FIELD(series_key, 0, "The settings that are not at their default, in a fixed form."),
    FIELD(name, 0, "The same for people. It has a meaning without the job."),
    FIELD(work, 0, "What is done. Cases with the same work are ranked together."),
    FIELD(title, 0, "How it is done, by the settings that set it apart within the job."),
    NESTED(code, FIELD_POINTER, code_type, OPTIONAL),
    {0},
};
#undef RECORD

struct file_totals case_file_totals(const struct bench_case *bench)
{
    struct file_totals totals = {0};
    FOR_EACH (size, bench->file_sizes) {
        totals.count = saturating_sum(totals.count, bench->copies);
        totals.bytes = saturating_sum(totals.bytes, saturating_product(*size, bench->copies));
        totals.largest = larger(totals.largest, *size);
    }
    return totals;
}

int64_t case_largest_buffer(const struct bench_case *bench)
{
    int64_t largest = case_file_totals(bench).largest;
    return bench->chunk_size && bench->buffer == BUFFER_REUSE ? smaller(bench->chunk_size, largest)
                                                              : largest;
}

int64_t case_planned_duration(const struct bench_case *bench)
{
    int64_t all = saturating_product(bench->duration_ns, 1 + bench->warmup_iterations);
    return all ? smaller(all, 30 * DAY) + bench->warmup_ns : 0;
}

bool case_has_rate(const struct bench_case *bench)
{
    return bench->rate || bench->byte_rate;
}

double case_bytes_per_second(const struct bench_case *bench)
{
    const char *rate = bench->byte_rate ? bench->byte_rate : "";
    int64_t bytes = 0;
    units_parse_size(short_printf("%.*s", (int)strcspn(rate, "/"), rate).text, &bytes);
    return (double)bytes;
}

bool case_takes_each_once(const struct bench_case *bench)
{
    return !bench->distribution || string_is(bench->distribution, "each_once");
}

bool case_syncs_chunks(const struct bench_case *bench)
{
    return bench->fsync == FSYNC_CHUNK || bench->sync_call >= SYNC_O_DSYNC;
}

void case_extend_series_key(struct arena *arena, struct planned_case *planned, const char *name,
                            const char *value)
{
    int length = (int)strlen(planned->series_key) - 1;
    planned->series_key =
        arena_printf(arena, "%.*s,\"%s\":%s}", length, planned->series_key, name, value);
}

struct integers cases_alongside(struct arena *arena, struct planned_cases cases, size_t position)
{
    struct integers chain = {0};
    struct strings seen = {0};
    LIST_ADD(arena, &seen, cases.items[position].label);
    const char *label = cases.items[position].bench.alongside;
    while (label && !strings_has(seen, label) && chain.count < MAX_CASES_AT_ONCE) {
        LIST_ADD(arena, &seen, label);
        size_t next = 0;
        while (next < cases.count && !string_is(cases.items[next].label, label))
            next++;
        if (next == cases.count)
            break;
        LIST_ADD(arena, &chain, (int64_t)next);
        label = cases.items[next].bench.alongside;
    }
    return chain;
}

const char *const run_state_names[] = {"",    "done",        "failed",    "timeout",
                                       "oom", "unsupported", "cancelled", NULL};

#define RECORD struct summary
PRIVATE_RECORD_TYPE(summary_type, "Times", "Nanoseconds per iteration.") = {
    FIELD(median, NULLABLE),
    FIELD(ci_low, NULLABLE, "The lower end of the median's 95% interval."),
    FIELD(ci_high, NULLABLE),
    FIELD(mean, NULLABLE),
    FIELD(stddev, NULLABLE),
    FIELD(min, NULLABLE),
    FIELD(max, NULLABLE),
    FIELD(p75, NULLABLE),
    FIELD(p99, NULLABLE),
    FIELD(p995, NULLABLE),
    FIELD(p999, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct run_cache
PRIVATE_RECORD_TYPE(cache_type, "Cache",
                    "The state of the page cache that was asked for, and the evidence.") = {
    CHOICE(requested, cache_mode_names, NULLABLE),
    FIELD(achieved, NULLABLE, "Null when the evidence cannot tell."),
    FIELD(resident_fraction, NULLABLE, "The share of the files in the cache before a sample."),
    FIELD(storage_read_bytes, NULLABLE, "What one iteration read from the device."),
    FIELD(retaken_samples, OPTIONAL, "Warm samples that read from the device, and were replaced."),
    {0},
};
#undef RECORD

#define RECORD struct run_noise
PRIVATE_RECORD_TYPE(noise_type, "Noise", "What else went on while the samples were taken.") = {
    FIELD(
        other_cpu_cores, NULLABLE,
        "Cores that other processes kept busy. For a case that uses the disk, outside the kernel."),
    FIELD(steal_cores, NULLABLE, "Cores that a hypervisor took away."),
    FIELD(other_io_bytes_per_second, NULLABLE,
          "What other processes moved to or from disks. For a case that writes, what they read."),
    FIELD(extra_write_bytes_per_second, OPTIONAL,
          "For a case that writes: the file system's own writes, and those of other processes."),
    FIELD(throttled_samples, OPTIONAL, "Samples during which a CPU quota ran out."),
    FIELD(drift_ratio, NULLABLE, "The later samples over the earlier, if they clearly differ."),
    FIELD(outliers, 0, "The positions of the samples that lie far from the rest."),
    FIELD(note, OPTIONAL, "Why what other processes did is null."),
    {0},
};
#undef RECORD

const char *const better_names[] = {"", "lower", "higher", NULL};

#define RECORD struct counter_unit
PRIVATE_RECORD_TYPE(counter_unit_type, "CounterUnit", "What a tool says about a counter.") = {
    FIELD(unit, OPTIONAL),
    CHOICE(better, better_names, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct estimate
RECORD_TYPE(estimate_type, "Estimate", "One metric of a run.") = {
    FIELD(median, NULLABLE),
    FIELD(ci_low, NULLABLE, "The lower end of the median's 95% interval. It needs 6 samples."),
    FIELD(ci_high, NULLABLE),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    {0},
};

PRIVATE_RECORD_TYPE(kept_type, NULL, NULL) = {
    FIELD(median, NULLABLE), FIELD(ci_low, NULLABLE), FIELD(ci_high, NULLABLE), {0}};
#undef RECORD

#define RECORD struct dropped_samples
RECORD_TYPE(dropped_samples_type, "DroppedSamples", "Of a run whose samples were dropped.") = {
    FIELD(count, REQUIRED, "How many there were."),
    NESTED(metrics, FIELD_RECORDS, kept_type, IN_DOCUMENT | BY_NAME | REQUIRED),
    {0},
};
#undef RECORD

#define RECORD struct steady_state
PRIVATE_RECORD_TYPE(steady_state_type, "SteadyState", "The last five rounds are the samples.") = {
    FIELD(reached, 0, "They met SNIA's rule."),
    FIELD(rounds, 0, "In all. The timeline has them all."),
    {0},
};
#undef RECORD

#define RECORD struct group_sample
PRIVATE_RECORD_TYPE(group_sample_type, NULL, NULL) = {
    FIELD(late_ns, 0),
    FIELD(uncertainty_ns, 0),
    FIELD(elapsed_ns, 0),
    FIELD(counts, 0),
    NESTED(latencies, FIELD_EMBEDDED, histograms_type, 0),
    {0},
};
#undef RECORD

/* The store keeps those up to the time, and the conditions, outside the run's document. */
#define RECORD struct run
RECORD_TYPE(run_type, "Run", "All samples of one case in one job.", .derive = run_add_metrics) = {
    FIELD(id, IN_REPLY),
    FIELD(job_id, IN_REPLY),
    FIELD(series_id, IN_REPLY),
    FIELD(machine, IN_REPLY),
    FIELD(platform, IN_REPLY | NULLABLE),
    NESTED(origin, FIELD_EMBEDDED, origin_type, IN_REPLY),
    FIELD(started_at, IN_REPLY | AS_TIME),
    FIELD_NAMED("started_at_ms", started_at, IN_MESSAGE),
    FIELD(name, 0, "The case in words. It has a meaning without the job."),
    FIELD(label, NULLABLE, "The label of its entry of `cases`."),
    FIELD(title, NULLABLE, "What sets it apart within its job."),
    FIELD(work, NULLABLE, "What was done. Runs with the same work are ranked together."),
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, NULLABLE),
    NESTED(code, FIELD_POINTER, code_type, OPTIONAL),
    FIELD(result, OPTIONAL, "Of a benchmark that prints results: the name that it printed."),
    FIELD(case_position, OPTIONAL | IN_MESSAGE),
    FIELD(chosen, NULLABLE, "What a strategy such as `tuned` decided by itself."),
    CHOICE(state, run_state_names, REQUIRED),
    FIELD(error, NULLABLE),
    FIELD(output, OPTIONAL, "The last lines of a build or a command that failed."),
    FIELD(samples_ns, REQUIRED,
          "The time per iteration in each sample. With a `duration`, how long each lasted."),
    NESTED_NAMED("samples_dropped", dropped, FIELD_POINTER, dropped_samples_type, OPTIONAL,
                 "With it, `samples_ns` and `sample_figures` are empty."),
    FIELD(source_sample_count, OPTIONAL, "The samples of a tool that gives only their summary."),
    FIELD(iterations, NULLABLE, "In one sample."),
    NESTED(time_ns, FIELD_RECORD, summary_type, REQUIRED),
    FIELD(margin_of_error_percent, NULLABLE, "Half the interval's width, over the median."),
    FIELD(iterations_per_second, NULLABLE),
    FIELD(bytes, NULLABLE, "In one iteration."),
    FIELD(operations, NULLABLE, "In one iteration."),
    FIELD(bytes_per_second, NULLABLE),
    FIELD(operations_per_second, NULLABLE),
    FIELD(io_operations_per_second, NULLABLE, "Chunks a second."),
    FIELD(latency_ns, NULLABLE, "Percentiles of the time that one chunk took."),
    FIELD(sync_latency_ns, OPTIONAL, "Percentiles of the time that one sync took."),
    FIELD(loop_delay_ns, OPTIONAL, "Percentiles of how late the probe of `loop_delay` was served."),
    FIELD(read_latency_ns, OPTIONAL, "Of mixed work: the percentiles of its reads alone."),
    FIELD(write_latency_ns, OPTIONAL),
    NESTED(latency_distribution, FIELD_RECORDS, latency_bin_type, OPTIONAL,
           "Of the chunks of all samples."),
    NESTED(sync_latency_distribution, FIELD_RECORDS, latency_bin_type, OPTIONAL),
    NESTED(timeline, FIELD_POINTER, timeline_type, OPTIONAL, "Of a case with a `duration`."),
    NESTED(cliff, FIELD_POINTER, cliff_type, OPTIONAL),
    NESTED(steady_state, FIELD_POINTER, steady_state_type, OPTIONAL),
    NESTED(group_samples, FIELD_RECORDS, group_sample_type, OPTIONAL | IN_DOCUMENT | IN_MESSAGE),
    FIELD(device_queue_depth, OPTIONAL,
          "The requests that the drives had in progress on average, by the kernel's count."),
    CHOICE(direction, NAMES("read", "write"), OPTIONAL, "Of an imported run's I/O."),
    FIELD(peak_rss_bytes, NULLABLE),
    FIELD(rss_growth_bytes, NULLABLE),
    FIELD(concurrency_reached, NULLABLE),
    FIELD(output_bytes, NULLABLE),
    FIELD(counters, 0, "The median of each, per iteration."),
    NESTED(counter_units, FIELD_RECORDS, counter_unit_type, OPTIONAL | BY_NAME),
    NESTED(metrics, FIELD_RECORDS, estimate_type, IN_REPLY | BY_NAME,
           "Each metric that the run has."),
    NESTED(cache, FIELD_RECORD, cache_type, 0),
    FIELD(sample_figures, 0, "Each figure's value in each sample."),
    FIELD(verified, 0, "An untimed iteration showed that the work was done correctly."),
    FIELD(shared, 0, "Other jobs were allowed to run at the same time."),
    FIELD(shared_reference, OPTIONAL,
          "The file system shared the blocks of these copies, and moved no data."),
    FIELD(interrupted, OPTIONAL, "The tool was stopped before its end."),
    NESTED(noise, FIELD_POINTER, noise_type, NULLABLE),
    NESTED(profile, FIELD_POINTER, profile_type, OPTIONAL),
    FIELD(warnings, REQUIRED),
    FIELD(unmeasured, OPTIONAL, "Why figures that a run on Linux has are null or missing here."),
    FIELD(source, NULLABLE, "The tool that it was imported from, or that printed it."),
    FIELD(conditions, IN_REPLY | IN_MESSAGE, "The machine and its software at the time."),
    {0},
};

void run_set_case(struct run *run, const struct planned_case *planned)
{
    run->bench = planned->bench;
    run->name = planned->name;
    run->label = planned->label;
    run->title = planned->title;
    run->work = planned->work;
    run->code = planned->code;
}

int64_t run_point_time(const struct run *run)
{
    return run->code ? run->code->commit.time : run->started_at;
}

struct bench_case run_pinned_case(struct arena *arena, const struct run *run)
{
    struct bench_case bench = run->bench;
    if (!run->code)
        return bench;
    bench.settings = (struct map){0};
    bench.revision = run->code->commit.id;
    map_update(arena, &bench.settings, run->bench.settings);
    map_set(arena, &bench.settings, "revision", value_of_text(bench.revision));
    return bench;
}

double run_share_of_rate(const struct run *run)
{
    if (run->bench.byte_rate)
        return run->bytes_per_second / case_bytes_per_second(&run->bench);
    return run->bench.rate ? run->io_operations_per_second / (double)run->bench.rate : NAN;
}

struct numbers run_costs(struct arena *arena, const struct run *run)
{
    if (!run->bench.duration_ns)
        return run->samples_ns;
    struct numbers costs = metric_samples(arena, metric_find(arena, "bandwidth"), run);
    FOR_EACH (cost, costs)
        *cost = 1e9 / *cost;
    return costs;
}

void run_summarise_time(struct run *run)
{
    LOCAL_ARENA(arena);
    struct summary costs = stats_summarise(run_costs(&arena, run));
    run->time_ns = run->bench.duration_ns ? stats_summarise((struct numbers){0}) : costs;
    run->margin_of_error_percent = round(stats_margin_percent(costs) * 1000) / 1000;
    for (const struct field *field = summary_type.fields; field->name; field++) {
        double *figure = (double *)((char *)&run->time_ns + field->offset);
        *figure = round(*figure * 1e6) / 1e6;
    }
}

size_t run_sample_count(const struct run *run)
{
    if (run->dropped)
        return (size_t)larger(0, run->dropped->count);
    bool counts_figures = isnan(run->time_ns.median) && run->source && run->sample_figures.count;
    return counts_figures ? run->sample_figures.items[0].values.count : run->samples_ns.count;
}

void run_report_disturbance(struct arena *arena, struct run *run)
{
    double drift = stats_drift(run_costs(arena, run));
    if (!isnan(drift))
        strings_add_note(
            arena, &run->warnings,
            "the later samples took %.0f%% %s%s than the earlier; look for heat or another "
            "load, warm up for longer, and compare only within this job",
            fabs(drift - 1) * 100, drift > 1 ? "longer" : "less",
            run->bench.duration_ns ? " for each byte" : "");
    run_report_outliers(arena, run);
    run->noise->drift_ratio = drift;
}

void run_report_outliers(struct arena *arena, struct run *run)
{
    if (!run->noise)
        run->noise = record_create(arena, &noise_type);
    run->noise->outliers = stats_outliers(arena, run_costs(arena, run));
    if (run->noise->outliers.count)
        strings_add_note(
            arena, &run->warnings,
            "%zu of %zu samples lay far from the rest. None was dropped; trust the median "
            "over the mean, or measure when the machine is idle",
            run->noise->outliers.count, run->samples_ns.count);
}

void run_drop_samples(struct arena *arena, struct run *run)
{
    if (!run_sample_count(run))
        return;
    struct dropped_samples *dropped = ARENA_NEW(arena, struct dropped_samples, 1);
    *dropped =
        (struct dropped_samples){(int64_t)run_sample_count(run), metrics_from_samples(arena, run)};
    run->dropped = dropped;
    run->samples_ns.count = run->sample_figures.count = 0;
    run->timeline = NULL;
    LIST_ADD(arena, &run->warnings,
             "the samples were dropped for their age (--keep-samples); the medians and intervals "
             "are those that they gave");
}

static bool name_has(const struct run *run, const char *part)
{
    const char *found = run->name ? strstr(run->name, part) : NULL;
    return found && strchr(" ", found[strlen(part)]);
}

enum io_direction run_direction(const struct run *run)
{
    if (run->bench.read_percent)
        return run->bench.read_percent < 100 ? IO_BOTH : IO_READ;
    /* Only a case that writes has `fsync`, and only one that reads or writes has `buffer`. */
    if (!run->source)
        return run->bench.fsync ? IO_WRITE : run->bench.buffer ? IO_READ : IO_UNKNOWN;
    if (run->direction || isnan(run->io_operations_per_second))
        return run->direction;
    /* fio's runs from before `direction` was stored have it only in their names. */
    if (name_has(run, " (read)") || name_has(run, " rw=read") || name_has(run, " rw=randread"))
        return IO_READ;
    if (name_has(run, " (write)") || name_has(run, " rw=write") || name_has(run, " rw=randwrite"))
        return IO_WRITE;
    return IO_UNKNOWN;
}

const char *run_title(const struct run *run)
{
    return run->title && *run->title ? run->title : run->name;
}

bool run_is_timed_per_mib(const struct run *run)
{
    return string_is(run->source, "fio");
}

bool run_is_usable(const struct run *run)
{
    return run->state == RUN_DONE && !run->shared && !run->interrupted &&
           run->cache.achieved != ANSWER_NO;
}

const char *run_find_flaw(const struct run *run)
{
    if (!run->conditions.items)
        return "conditions";
    if (run->state == RUN_DONE && !run_sample_count(run) && !run->source)
        return "samples_ns";
    return run->state == RUN_DONE && !run_has_result(run) ? "time_ns" : NULL;
}
