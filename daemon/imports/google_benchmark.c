/* Google Benchmark's --benchmark_format=json. A repetition is a sample. */
#include "imports/google_benchmark.h"

#include <math.h>
#include <string.h>

static const char *const not_counters[] = {"name",
                                           "run_name",
                                           "label",
                                           "real_time",
                                           "cpu_time",
                                           "threads",
                                           "repetitions",
                                           "repetition_index",
                                           "family_index",
                                           "per_family_instance_index",
                                           NULL};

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

static void add_counters(struct draft *draft, const json_t *entry, bool of_sample)
{
    FOR_EACH_MEMBER (value, name, entry) {
        if (choice_find(not_counters, name) >= 0 || (!of_sample && string_is(name, "iterations")))
            continue;
        if (json_is_null(value))
            draft_warn(draft, "counters that are not finite are left out");
        else
            (of_sample ? draft_add_figure : draft_set_counter)(draft, name, reading_number(value));
    }
}

/* Aggregates count only where the file has no repetitions. */
static int add_entry(struct reading *reading, struct draft *draft, const json_t *entry,
                     const char *aggregate)
{
    struct run *run = &draft->run;
    bool skipped = json_is_true(json_object_get(entry, "skipped"));
    if (json_is_true(json_object_get(entry, "error_occurred")) || skipped) {
        const char *reason = json_get_text_or(entry, "skip_message", "it failed");
        draft_fail(draft, json_get_text_or(entry, "error_message", reason));
        run->state = skipped ? RUN_UNSUPPORTED : RUN_FAILED;
        return 0;
    }
    double unit = reading_nanoseconds_per(json_get_text_or(entry, "time_unit", "ns"));
    double time = reading_member(entry, "real_time") * unit;
    double cpu = reading_member(entry, "cpu_time") * unit;
    if (isnan(unit))
        return reading_refuse(reading, entry,
                              arena_printf(draft->arena,
                                           "time_unit \"%.20s\" is not ns, us, ms or s",
                                           json_get_text(entry, "time_unit")));
    if (string_is(aggregate, "stddev")) {
        run->time_ns.stddev = time;
        return 0;
    }
    if (reading_check_time(reading, entry, "real_time", time))
        return -1;
    if (!aggregate) {
        draft_add_sample(draft, time);
        draft_add_figure(draft, "cpu_ns", cpu);
        add_counters(draft, entry, true);
    } else if (!run->samples_ns.count) {
        *(string_is(aggregate, "mean") ? &run->time_ns.mean : &run->time_ns.median) = time;
        draft_set_counter(draft, "cpu_ns", cpu);
        add_counters(draft, entry, false);
    }
    return 0;
}

static int read_entry(struct reading *reading, const json_t *entry)
{
    if (!json_get_text(entry, "name"))
        return reading_refuse(reading, entry, "a benchmark has no name");
    const char *aggregate = aggregate_of(entry);
    if (aggregate && choice_find((const char *[]){"mean", "median", "stddev", NULL}, aggregate) < 0)
        return 0;
    const char *name = json_get_text_or(entry, "run_name", json_get_text(entry, "name"));
    size_t length = strlen(name);
    if (!json_get_text(entry, "run_name") && aggregate && length > strlen(aggregate))
        length -= strlen(aggregate) + 1;
    /* One name can be registered twice; the indexes tell such benchmarks apart. */
    LOCAL_TEXT(key);
    text_addf(&key, "%g %g ", reading_member(entry, "family_index"),
              reading_member(entry, "per_family_instance_index"));
    text_append(&key, name, length);
    struct draft *draft = reading_find_run(reading, key.data, key.data + key.length - length);
    return draft ? add_entry(reading, draft, entry, aggregate) : -1;
}

static double in_real_time(double rate, double cpu_ns, double real_ns)
{
    double corrected = isnan(cpu_ns) ? rate : rate * cpu_ns / real_ns;
    return isfinite(corrected) && (corrected > 0 || rate == 0) ? corrected : NAN;
}

/* Gives the run's new rate, and corrects that of each sample. */
static double correct_rate(struct arena *arena, struct run *run, const char *name, double rate)
{
    const struct sample_figure *cpu = sample_figures_find(run->sample_figures, "cpu_ns");
    struct sample_figures figures = {0};
    rate = in_real_time(rate, figures_get(run->counters, "cpu_ns"), run->time_ns.median);
    FOR_EACH (figure, run->sample_figures) {
        if (!string_is(figure->name, name) || !cpu) {
            LIST_ADD(arena, &figures, *figure);
            continue;
        }
        struct numbers rates = {0};
        for (size_t i = 0; i < figure->values.count; i++) {
            double own = in_real_time(figure->values.items[i], cpu->values.items[i],
                                      run->samples_ns.items[i]);
            if (!isnan(own))
                LIST_ADD(arena, &rates, own);
        }
        rate = rates.count ? stats_median(rates) : NAN;
        if (rates.count == figure->values.count)
            LIST_ADD(arena, &figures, {figure->name, rates});
    }
    run->sample_figures = figures;
    return rate;
}

void google_benchmark_correct_rates(struct reading *reading, struct runs runs)
{
    struct arena *arena = reading->arena;
    FOR_EACH (run, runs) {
        if (strstr(run->name, "/real_time") || strstr(run->name, "/manual_time"))
            continue;
        run->bytes_per_second = correct_rate(arena, run, "bytes_per_second", run->bytes_per_second);
        double share = figures_get(run->counters, "cpu_ns") / run->time_ns.median;
        struct figures counters = {0};
        FOR_EACH (counter, run->counters) {
            double value = counter->value;
            if (string_is(counter->name, "items_per_second"))
                value = correct_rate(arena, run, counter->name, value);
            else if (!string_is(counter->name, "cpu_ns") && (share < 0.9 || share > 1.1))
                strings_add_once(arena, &run->warnings,
                                 "if one of its own counters is a rate, that is per second of CPU "
                                 "time, which is not its real time; UseRealTime() changes that");
            if (!isnan(value))
                LIST_ADD(arena, &counters, {counter->name, value});
        }
        run->counters = counters;
    }
}

static int read_file(struct reading *reading, const json_t *file)
{
    struct arena *arena = reading->arena;
    const json_t *context = json_object_get(file, "context");
    reading_set_time(reading, json_get_text(context, "date"));
    reading_set_version(reading, json_get_text(context, "library_version"));
    map_set(arena, &reading->conditions, "cores",
            value_of_number(reading_member(context, "num_cpus")));
    reading->host = arena_strdup(arena, json_get_text(context, "host_name"));
    if (json_text_is(context, "library_build_type", "debug"))
        strings_add_once(arena, &reading->notes, "the benchmark library was a debug build");
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        strings_add_once(arena, &reading->notes, "the processor's frequency was not fixed");

    reading->correct = google_benchmark_correct_rates;
    FOR_EACH_ITEM (entry, i, json_object_get(file, "benchmarks"))
        if (read_entry(reading, entry))
            return -1;
    return 0;
}

const struct tool google_benchmark_tool = {
    .name = "google-benchmark",
    .member = "context>num_cpus|benchmarks>*>real_time|benchmarks>*>cpu_time|benchmarks>*>run_type|"
              "benchmarks>*>error_occurred|benchmarks>*>skipped",
    .read_json = read_file};
