/* Google Benchmark's --benchmark_format=json. A repetition is a sample. */
#include "imports/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_COUNTERS                                                                                \
    "family_index per_family_instance_index repetitions repetition_index threads real_time "       \
    "cpu_time name run_name label"

/* NULL for a repetition. Old versions say it only in the name. */
static const char *aggregate_of(const json_t *entry)
{
    static const char *const endings[] = {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"};
    if (json_text_is(entry, "run_type", "iteration") || json_get_text(entry, "aggregate_name"))
        return json_get_text(entry, "aggregate_name");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (string_ends_with(json_get_text(entry, "name"), endings[i]))
            return endings[i] + 1;
    return NULL;
}

static char *dup_name(const json_t *entry, const char *aggregate)
{
    const char *name = json_get_text(entry, "name");
    if (json_get_text(entry, "run_name"))
        return xstrdup(json_get_text(entry, "run_name"));
    size_t ending = aggregate && strlen(name) > strlen(aggregate) ? strlen(aggregate) + 1 : 0;
    return xasprintf("%.*s", (int)(strlen(name) - ending), name);
}

static void add_counters(json_t *run, const json_t *entry, bool of_sample)
{
    json_t *ignored = json_words(NO_COUNTERS);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)entry, name, value) {
        if (json_has_text(ignored, name) || (!of_sample && string_is(name, "iterations")))
            continue;
        if (json_is_null(value))
            json_add_note(json_object_get(run, "warnings"),
                          "counters that are not finite are left out");
        else if (of_sample)
            reading_add_figure(run, name, reading_number(value));
        else
            json_set_figure(json_object_get(run, "counters"), name, reading_number(value));
    }
    json_decref(ignored);
}

/* They count only where the file has no repetitions. */
static void add_aggregate(json_t *run, const json_t *entry, const char *aggregate, double unit)
{
    if (!json_object_get(run, "time_ns"))
        json_object_set_new(run, "time_ns", json_object());
    json_set_figure(json_object_get(run, "time_ns"), aggregate,
                    reading_member(entry, "real_time") * unit);
    if (string_is(aggregate, "stddev") || json_array_size(json_object_get(run, "samples_ns")))
        return;
    json_set_figure(json_object_get(run, "counters"), "cpu_ns",
                    reading_member(entry, "cpu_time") * unit);
    add_counters(run, entry, false);
}

static int add_entry(struct reading *reading, const json_t *entry, const char *aggregate,
                     json_t *run)
{
    if (json_get_flag(entry, "error_occurred") || json_get_flag(entry, "skipped")) {
        reading_fail_run(run,
                         json_get_text_or(entry, "error_message",
                                          json_get_text_or(entry, "skip_message", "it failed")));
        if (json_get_flag(entry, "skipped"))
            json_set_text(run, "state", "unsupported");
        return 0;
    }
    double unit = reading_nanoseconds_per(json_get_text_or(entry, "time_unit", "ns"));
    double time = reading_member(entry, "real_time") * unit;
    if (isnan(unit))
        return reading_refuse(reading, entry, "time_unit \"%.20s\" is not ns, us, ms or s",
                              json_get_text(entry, "time_unit"));
    if (!string_is(aggregate, "stddev") && reading_check_time(reading, entry, "real_time", time))
        return -1;
    if (aggregate) {
        add_aggregate(run, entry, aggregate, unit);
        return 0;
    }
    reading_add_sample(run, time);
    reading_add_figure(run, "cpu_ns", reading_member(entry, "cpu_time") * unit);
    add_counters(run, entry, true);
    return 0;
}

static int read_entry(struct reading *reading, const json_t *entry, json_t *runs_by_name)
{
    if (!json_get_text(entry, "name"))
        return reading_refuse(reading, entry, "a benchmark has no name");
    const char *aggregate = aggregate_of(entry);
    if (aggregate && !string_is(aggregate, "mean") && !string_is(aggregate, "median") &&
        !string_is(aggregate, "stddev"))
        return 0;
    /* One name can be registered twice; the indexes tell such benchmarks apart. */
    char *name = dup_name(entry, aggregate);
    char *key = xasprintf("%g %g %s", reading_member(entry, "family_index"),
                          reading_member(entry, "per_family_instance_index"), name);
    json_t *run = json_object_get(runs_by_name, key);
    if (!run && (run = reading_add_run(reading, name)))
        json_object_set_nocheck(runs_by_name, key, run);
    free(key);
    free(name);
    return run ? add_entry(reading, entry, aggregate, run) : -1;
}

int google_benchmark_read(struct reading *reading, const json_t *file)
{
    const json_t *context = json_object_get(file, "context");
    json_t *notes = json_object_get(reading->found, "notes");
    reading_set_time(reading, json_get_text(context, "date"));
    reading_set_version(reading, json_get_text(context, "library_version"));
    reading_set_condition(reading, "cores", json_figure(reading_member(context, "num_cpus")));
    json_set_text(reading->found, "host", json_get_text(context, "host_name"));
    if (json_text_is(context, "library_build_type", "debug"))
        json_add_note(notes, "the benchmark library was a debug build");
    if (json_get_flag(context, "cpu_scaling_enabled"))
        json_add_note(notes, "the processor's frequency was not fixed");

    json_t *runs_by_name = json_object();
    int failed = 0;
    FOR_EACH_ITEM (entry, i, json_object_get(file, "benchmarks"))
        failed = failed || read_entry(reading, entry, runs_by_name);
    json_decref(runs_by_name);
    return failed ? -1 : 0;
}
