#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"
#include "stats/samples.h"
#include "stats/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Figures that describe a whole process; a result's counters are sums over its iterations. */
static const char *const process_figures[] = {"peak_rss_bytes", "rss_growth_bytes",
                                              "concurrency_reached", "output_bytes"};

void run_init(struct measurement *run, const json_t *entry)
{
    *run = (struct measurement){.entry = entry,
                        .settings = json_object_get(entry, "case"),
                        .started_at_ms = clock_unix_ms(),
                        .samples_ns = json_array(),
                        .figures = json_object(),
                        .warnings = json_array(),
                        .cache_verdict = CACHE_ACHIEVED};
}

void run_fini(struct measurement *run)
{
    prepared_case_fini(&run->prepared_case);
    json_decref(run->error);
    json_decref(run->check);
    json_decref(run->samples_ns);
    json_decref(run->figures);
    json_decref(run->warnings);
    free(run->latencies);
}

void run_end(struct measurement *run, const char *state, const char *message)
{
    if (run->state)
        return;
    run->state = state;
    run->error = json_printable(message);
}

int64_t run_bytes_per_iteration(const struct measurement *run)
{
    return run->prepared_case.dataset.bytes * json_get_integer(run->settings, "passes");
}

static int64_t operations_per_iteration(const struct measurement *run)
{
    int64_t executions = json_get_integer(run->settings, "executions");
    return executions
               ? executions
               : run->prepared_case.dataset.file_count * json_get_integer(run->settings, "passes");
}

static bool counts_match(struct measurement *run, const json_t *result, const char *name, int64_t expected)
{
    const json_t *reported = json_object_get(result, name);
    if (json_is_integer(reported) && json_integer_value(reported) == expected)
        return true;
    struct error error;
    error_set(&error, ERROR_SYSTEM,
              "verification failed: expected %" PRId64 " %s, but got %" PRId64, expected, name,
              json_get_integer(result, name));
    run_end(run, "failed", error.detail);
    return false;
}

static bool accounts_for_work(struct measurement *run, const json_t *result, int64_t iterations)
{
    double elapsed = json_get_number(result, "elapsed_ns");
    if (!(elapsed > 0))
        run_end(run, "failed", "the worker reported no time");
    if (elapsed > (double)INT64_MAX)
        run_end(run, "failed", "the worker reported a time of centuries");
    int64_t steps = operations_per_iteration(run) * json_get_integer(run->settings, "steps");
    if (steps)
        counts_match(run, json_object_get(result, "counters"), "completed_steps",
                     saturating_product(steps, iterations));
    return !run->state && counts_match(run, result, "iterations", iterations) &&
           counts_match(run, result, "bytes",
                        saturating_product(run_bytes_per_iteration(run), iterations)) &&
           counts_match(run, result, "operations",
                        saturating_product(operations_per_iteration(run), iterations));
}

void run_add_check(struct measurement *run, json_t *result)
{
    if (!json_get_flag(result, "verified"))
        run_end(run, "failed", "verification failed: the worker did not check its work");
    if (!accounts_for_work(run, result, 1))
        return;
    run->check = json_incref(result);
    FOR_EACH_ITEM (warning, i, json_object_get(result, "warnings"))
        if (json_is_string(warning))
            json_add_note(run->warnings, "%s", json_string_value(warning));
}

static double to_thousandths(double value)
{
    return round(value * 1000) / 1000;
}

static void add_figure(struct measurement *run, const char *name, double value)
{
    if (!isfinite(value))
        return;
    if (!json_object_get(run->figures, name))
        json_object_set_new(run->figures, name, json_array());
    json_array_append_new(json_object_get(run->figures, name), json_figure(value));
}

static void judge_cache(struct measurement *run, double storage_read_bytes, double resident_fraction)
{
    const char *mode = json_get_text(run->settings, "cache");
    struct cache_evidence evidence = {
        .resident_fraction = resident_fraction,
        .storage_bytes = storage_read_bytes,
        .file_bytes = (double)run->prepared_case.dataset.bytes,
        .remote = disk_is_remote(run->prepared_case.disk),
        .in_memory = disk_is_memory(run->prepared_case.disk),
    };
    enum cache_verdict verdict = cache_judge(mode, evidence);
    if (verdict == CACHE_MISSED && run->cache_verdict != CACHE_MISSED)
        json_add_note(run->warnings,
                      "cache \"%s\" was not achieved, so the run stays out of history: a sample "
                      "read %s from storage for %s of files. %s",
                      mode, units_size(evidence.storage_bytes).text,
                      units_size(evidence.file_bytes).text,
                      evidence.in_memory ? "The target is held in memory; choose one on a disk"
                      : string_is(mode, "warm")
                          ? "Something evicted them; use less data or an idle machine"
                          : "The file system compresses them or has a cache of its own, or another "
                            "process uses them");
    if (verdict < run->cache_verdict)
        run->cache_verdict = verdict;
    add_figure(run, "resident_fraction", resident_fraction);
}

static void judge_writing(struct measurement *run, double storage_write_bytes)
{
    bool direct = json_text_is(run->settings, "cache", "direct");
    bool in_memory = disk_is_memory(run->prepared_case.disk);
    struct cache_evidence evidence = {.resident_fraction = NAN,
                                      .storage_bytes = storage_write_bytes,
                                      .file_bytes = (double)run_bytes_per_iteration(run),
                                      .remote = disk_is_remote(run->prepared_case.disk),
                                      .in_memory = in_memory};
    enum cache_verdict verdict = direct ? cache_judge("direct", evidence) : CACHE_UNKNOWN;
    if (verdict == CACHE_MISSED)
        json_add_note(run->warnings, "cache \"direct\" was not achieved, so the run stays out of "
                                     "history: the data did not all go to a disk");
    else if (in_memory && !json_text_is(run->settings, "fsync", "none"))
        json_add_note(run->warnings, "the target is held in memory, so fsync does nothing");
    else if (!direct && !in_memory && json_text_is(run->settings, "fsync", "none"))
        json_add_note(run->warnings, "without fsync this times the page cache, and not the disk");
    if (verdict < run->cache_verdict)
        run->cache_verdict = verdict;
}

void run_add_sample(struct measurement *run, const json_t *result, double resident_fraction,
                    struct noise noise)
{
    int64_t iterations = larger(1, json_get_integer(result, "iterations"));
    if (!accounts_for_work(run, result, iterations))
        return;
    add_figure(run, "iterations", (double)iterations);
    double time = json_get_number(result, "elapsed_ns") / (double)iterations;
    json_array_append_new(run->samples_ns, json_figure(to_thousandths(time)));

    json_t *counters = json_object_get(result, "counters");
    const char *name;
    json_t *total;
    json_object_foreach (counters, name, total)
        add_figure(run, name, to_thousandths(json_get_number(counters, name) / (double)iterations));
    for (size_t i = 0; i < COUNT_OF(process_figures); i++)
        add_figure(run, process_figures[i], json_get_number(result, process_figures[i]));
    noise_add(&run->noise, noise);
    add_figure(run, "other_cpu_ns", (double)larger(0, noise.others.cpu_ns));
    add_figure(run, "steal_ns", (double)larger(0, noise.others.steal_ns));
    add_figure(run, "other_io_bytes", (double)larger(0, noise.others.io_bytes));
    const json_t *latencies = json_object_get(result, "latency_histogram");
    if (latencies && !run->latencies)
        run->latencies = xcalloc(1, sizeof *run->latencies);
    histogram_add_json(run->latencies, latencies);
    if (run->prepared_case.dataset.written)
        judge_writing(run, json_get_number(counters, "storage_write_bytes") / (double)iterations);
    else if (run->prepared_case.file_cache)
        judge_cache(run, json_get_number(counters, "storage_read_bytes") / (double)iterations,
                    resident_fraction);
}

static struct summary summary_of(const struct measurement *run)
{
    struct samples samples = samples_from_json(run->samples_ns);
    struct summary summary = stats_summarise(samples.values, samples.count);
    free(samples.values);
    return summary;
}

double run_margin_percent(const struct measurement *run)
{
    return stats_margin_percent(summary_of(run));
}

static json_t *summarise_latency(const struct histogram *latencies)
{
    static const struct {
        const char *name;
        double share;
    } quantiles[] = {{"min", 0},      {"p50", 0.5},      {"p90", 0.9}, {"p99", 0.99},
                     {"p999", 0.999}, {"p9999", 0.9999}, {"max", 1}};
    if (!latencies)
        return json_null();
    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        json_set_figure(summary, quantiles[i].name,
                        histogram_quantile(latencies, quantiles[i].share));
    return summary;
}

static void add_measurements(json_t *record, const struct measurement *run)
{
    bool sampled = json_array_size(run->samples_ns);
    double seconds = stats_median_of_json(run->samples_ns) / SECOND;
    json_object_set(record, "samples_ns", run->samples_ns);
    json_set_figure(record, "iterations",
                    round(stats_median_of_json(json_object_get(run->figures, "iterations"))));
    json_object_set_new(record, "time_ns", stats_summary_to_json(summary_of(run)));
    json_set_figure(record, "margin_of_error_percent", to_thousandths(run_margin_percent(run)));
    json_set_figure(record, "iterations_per_second", 1 / seconds);
    json_set_figure(record, "bytes", run->check ? (double)run_bytes_per_iteration(run) : NAN);
    json_set_figure(record, "operations", run->check ? (double)operations_per_iteration(run) : NAN);
    json_set_figure(record, "bytes_per_second",
                    round((double)run_bytes_per_iteration(run) / seconds));

    json_set_figure(record, "operations_per_second",
                    (double)operations_per_iteration(run) / seconds);
    json_set_figure(record, "io_operations_per_second",
                    stats_median_of_json(json_object_get(run->figures, "io_operations")) / seconds);
    json_object_set_new(record, "latency_ns", summarise_latency(run->latencies));

    json_t *medians = json_object();
    const char *name;
    json_t *values;
    json_object_foreach (run->figures, name, values)
        json_set_figure(medians, name, stats_median_of_json(values));
    for (size_t i = 0; i < COUNT_OF(process_figures); i++)
        json_move_member(record, medians, process_figures[i]);
    json_object_del(medians, "iterations");
    json_object_del(medians, "other_cpu_ns");
    json_object_del(medians, "steal_ns");
    json_object_del(medians, "other_io_bytes");
    /* A runtime may count in the check what would slow a sample to count. */
    if (sampled)
        json_object_update_missing(medians, json_object_get(run->check, "counters"));

    json_t *cache = json_object();
    json_set_text(cache, "requested", json_get_text(run->settings, "cache"));
    json_object_set_new(cache, "achieved",
                        !sampled || !run->prepared_case.file_cache ||
                                run->cache_verdict == CACHE_UNKNOWN
                            ? json_null()
                            : json_boolean(run->cache_verdict == CACHE_ACHIEVED));
    json_move_member(cache, medians, "resident_fraction");
    json_copy_member(cache, medians, "storage_read_bytes");
    json_object_set_new(record, "counters", medians);
    json_object_set_new(record, "cache", cache);
    json_object_set(record, "sample_figures", run->figures);
}

static json_t *list_warnings(const struct measurement *run, bool shared)
{
    json_t *warnings = json_copy(run->warnings);
    if (!json_array_size(run->samples_ns))
        return warnings;
    if (shared)
        json_add_note(warnings, "the job was not exclusive, so other jobs may have slowed it; the "
                                "run stays out of history");
    if (json_text_is(run->settings, "cache", "cold") &&
        json_get_integer(run->settings, "passes") > 1)
        json_add_note(warnings, "only the first pass is cold; use copies instead of passes");
    if (!json_text_is(run->settings, "cache", "warm") && disk_is_remote(run->prepared_case.disk))
        json_add_note(warnings, "the file server may have answered from its own cache");
    return warnings;
}

json_t *run_to_json(const struct measurement *run, const json_t *machine, bool shared)
{
    static const char *const from_plan[] = {"name", "label", "title", "work", "case"};
    json_t *record = json_object();
    for (size_t i = 0; i < COUNT_OF(from_plan); i++)
        json_copy_member(record, run->entry, from_plan[i]);
    json_copy_member(record, run->check, "chosen");
    json_set_integer(record, "started_at_ms", run->started_at_ms);
    json_set_text(record, "state", run->state);
    json_object_set(record, "error", run->error);
    add_measurements(record, run);
    json_object_set_new(record, "verified",
                        json_boolean(run->check && !string_is(run->state, "failed")));
    json_object_set_new(record, "shared", json_boolean(shared));
    json_t *warnings = list_warnings(run, shared);
    json_object_set_new(record, "noise", noise_report(run->noise, run->samples_ns, warnings));
    json_object_set_new(record, "warnings", warnings);

    json_t *conditions = json_deep_copy(machine);
    json_object_set(conditions, "disk",
                    run->prepared_case.disk ? run->prepared_case.disk : json_null());
    json_object_set_new(conditions, "runtime_version",
                        json_printable(json_get_text(run->check, "version")));
    json_copy_member(conditions, run->check, "versions");
    json_object_set_new(record, "conditions", conditions);
    return record;
}
