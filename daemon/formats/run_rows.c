#include "formats/run_rows.h"

#include "formats/csv.h"
#include "spec/settings.h"

#define WHOSE "job_id series_id name label machine platform started_at state"

/* New columns go at the end, since people's sheets and scripts count on the order. Settings
 * that are not listed here follow the last one. */
#define RUN_COLUMNS                                                                                \
    "id " WHOSE " error source samples iterations median_ns ci_low_ns ci_high_ns mean_ns "         \
    "stddev_ns min_ns max_ns p75_ns p99_ns p995_ns p999_ns bytes bytes_per_second "                \
    "io_operations_per_second output_bytes peak_rss_bytes rss_growth_bytes user_cpu_ns "           \
    "system_cpu_ns cache_achieved verified shared warnings workload runtime strategy file_sizes "  \
    "copies corpus level "                                                                         \
    "codec executions steps io_delay passes concurrency pool_size access fsync buffer chunk_size " \
    "buffer_offset huge_pages encoding cache latency target warmup"
#define SAMPLE_COLUMNS                                                                             \
    "run_id " WHOSE " sample time_ns iterations user_cpu_ns system_cpu_ns peak_rss_bytes "         \
    "rss_growth_bytes longest_stall_ns cpu_ns"

/* A run, and the columns that its own fields do not give as they are. */
struct run_row {
    struct run run;
    int64_t samples;
    const char *warnings;
};

#define RECORD struct run_row
PRIVATE_RECORD_TYPE(run_row_type, NULL, NULL) = {
    NESTED(run, FIELD_EMBEDDED, run_type, 0),
    FIELD(samples, 0),
    FIELD(warnings, 0),
    CHOICE_NAMED("cache", run.cache.requested, cache_mode_names, NULLABLE),
    FIELD_NAMED("cache_achieved", run.cache.achieved, NULLABLE),
    {0},
};
#undef RECORD

/* A column is looked for among the run's fields, its times, its settings and its counters. */
static struct map flatten_run(struct arena *arena, const struct run *run)
{
    struct run_row brief = {*run, (int64_t)run->samples_ns.count,
                            strings_join(arena, run->warnings, ". ")};
    /* No column needs these, and they can be large. */
    brief.run.samples_ns.count = brief.run.sample_figures.count = brief.run.conditions.count = 0;
    struct map row = record_to_map(arena, &run_row_type, &brief, IN_REPLY);
    struct map times = value_map(map_get(row, "time_ns"));
    FOR_EACH (time, times)
        LIST_ADD(arena, &row, {arena_printf(arena, "%s_ns", time->name), time->value});
    FOR_EACH (setting, run->bench.settings)
        LIST_ADD(arena, &row, *setting);
    FOR_EACH (counter, run->counters)
        LIST_ADD(arena, &row, {counter->name, value_of_number(counter->value)});
    return row;
}

void run_rows_csv(struct text *out, struct runs runs, bool with_heading)
{
    LOCAL_ARENA(arena);
    struct strings columns = strings_from_words(&arena, RUN_COLUMNS);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if (!setting->replaces)
            strings_add_once(&arena, &columns, setting->name);
    if (with_heading)
        csv_add_heading(out, columns);
    FOR_EACH (run, runs) {
        LOCAL_ARENA(row_arena);
        csv_add_row(out, columns, flatten_run(&row_arena, run));
    }
}

struct sample_row {
    struct run run;
    int64_t sample;
    double time_ns;
};

#define RECORD struct sample_row
RECORD_TYPE(sample_row_type, "Sample",
            "One line for each sample. The figures that were taken with it follow, each under its "
            "name.") = {
    FIELD_NAMED("run_id", run.id, 0),
    FIELD_NAMED("job_id", run.job_id, 0),
    FIELD_NAMED("series_id", run.series_id, 0),
    FIELD_NAMED("name", run.name, 0),
    FIELD_NAMED("label", run.label, NULLABLE),
    FIELD_NAMED("machine", run.machine, 0),
    FIELD_NAMED("platform", run.platform, NULLABLE),
    FIELD_NAMED("started_at", run.started_at, AS_TIME),
    CHOICE_NAMED("state", run.state, run_state_names, 0),
    FIELD(sample, 0, "Counting from 1."),
    FIELD(time_ns, 0),
    {0},
};
#undef RECORD

/* Without columns, it writes lines of JSON. */
static void add_samples(struct text *out, const struct run *run, struct strings columns)
{
    LOCAL_ARENA(arena);
    struct map row =
        record_to_map(&arena, &sample_row_type, &(struct sample_row){.run = *run}, IN_REPLY);
    struct map fields = row;
    for (size_t i = 0; i < run->samples_ns.count; i++) {
        row.count = fields.count;
        *map_find(row, "sample") = value_of_integer((int64_t)i + 1);
        *map_find(row, "time_ns") = value_of_number(run->samples_ns.items[i]);
        FOR_EACH (figure, run->sample_figures)
            if (figure->values.count == run->samples_ns.count && !map_find(fields, figure->name))
                LIST_ADD(&arena, &row, {figure->name, value_of_number(figure->values.items[i])});
        if (columns.count) {
            csv_add_row(out, columns, row);
        } else {
            text_add_value(out, value_of_map(row), false);
            text_add(out, "\n");
        }
    }
}

void sample_rows_csv(struct text *out, struct runs runs, bool with_heading)
{
    LOCAL_ARENA(arena);
    struct strings columns = strings_from_words(&arena, SAMPLE_COLUMNS);
    if (with_heading)
        csv_add_heading(out, columns);
    FOR_EACH (run, runs)
        add_samples(out, run, columns);
}

void sample_rows_json(struct text *out, struct runs runs)
{
    FOR_EACH (run, runs)
        add_samples(out, run, (struct strings){0});
}
