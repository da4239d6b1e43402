/* Comparisons, runs and samples as flat rows: CSV as RFC 4180 has it, or lines of JSON. */
#include "formats/formats.h"
#include "spec/settings.h"

#include <math.h>
#include <string.h>

static void add_text(struct text *out, const char *text)
{
    /* A spreadsheet would take text that starts like this for a formula. */
    const char *first = text + strspn(text, " ");
    bool guarded = *first && strchr("=+-@\t\r", *first);
    bool quoted = guarded || strpbrk(text, ",;\t\"\r\n");
    text_add(out, guarded ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++)
        text_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_add(out, quoted ? "\"" : "");
}

/* Null gives an empty cell, a list its items with spaces between them, and a map its JSON. */
static void add_cell(struct text *out, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        add_text(out, value.text);
    } else if (value.kind == VALUE_LIST) {
        LOCAL_TEXT(joined);
        FOR_EACH (item, value.list) {
            text_add_item(&joined, " ", value_text(*item));
            if (item->kind != VALUE_TEXT)
                text_add_value(&joined, *item, false);
        }
        add_text(out, text_get(&joined));
    } else if (value.kind == VALUE_MAP) {
        LOCAL_TEXT(json);
        text_add_value(&json, value, false);
        add_text(out, text_get(&json));
    } else if (value.kind != VALUE_NULL) {
        text_add_value(out, value, false);
    }
}

static void add_line(struct text *out, const struct value *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(out, i ? "," : "");
        add_cell(out, cells[i]);
    }
    text_add(out, "\r\n");
}

/* Each cell is the first value of the column's name, and is empty when there is none. */
static void add_row(struct text *out, struct strings columns, struct map row)
{
    FOR_EACH (column, columns) {
        text_add(out, column == columns.items ? "" : ",");
        add_cell(out, map_get(row, *column));
    }
    text_add(out, "\r\n");
}

/* Such a line has only the name, and the side in place of a verdict. */
static void add_unpaired(struct text *out, struct strings names, const char *side)
{
    enum { VERDICT_COLUMN = 14, COLUMNS = 20 };
    FOR_EACH (name, names) {
        struct value cells[COLUMNS] = {value_of_text(*name)};
        cells[VERDICT_COLUMN] = value_of_text(side);
        add_line(out, cells, COLUMNS);
    }
}

void comparison_csv(struct text *out, const struct comparison *comparison)
{
    LOCAL_ARENA(arena);
    text_add(out, "name,label,base_machine,other_machine,metric,unit,base_median,other_median,"
                  "base_samples,other_samples,ratio,ratio_ci_low,ratio_ci_high,p_value,verdict,"
                  "provisional,differences,condition_differences,confounded,also_changed\r\n");
    FOR_EACH (row, comparison->rows) {
        LOCAL_TEXT(others);
        FOR_EACH (change, row->also_changed)
            text_add_item(&others, " ", change->metric);
        const struct value cells[] = {
            value_of_text(row->name),
            value_of_text(row->base.label),
            value_of_text(row->base.machine),
            value_of_text(row->other.machine),
            value_of_text(row->metric),
            value_of_text(row->unit),
            value_of_number(row->base.median),
            value_of_number(row->other.median),
            value_of_integer(row->base.samples),
            value_of_integer(row->other.samples),
            value_of_number(row->contrast.ratio),
            value_of_number(row->contrast.ratio_ci.low),
            value_of_number(row->contrast.ratio_ci.high),
            value_of_number(row->contrast.p_value),
            value_of_text(verdict_names[row->contrast.verdict]),
            value_of_flag(row->provisional),
            value_of_text(strings_join(&arena, row->causes.settings, " ")),
            value_of_text(strings_join(&arena, row->causes.conditions, " ")),
            value_of_flag(row->causes.confounded),
            value_of_text(others.data),
        };
        add_line(out, cells, COUNT_OF(cells));
    }
    add_unpaired(out, comparison->only_in_base, "only_in_base");
    add_unpaired(out, comparison->only_in_other, "only_in_other");
}

void matrix_csv(struct text *out, const struct matrix *matrix)
{
    text_add(out, "name,column,state,metric,unit,median,ratio,ratio_ci_low,ratio_ci_high,verdict,"
                  "provisional,run_id\r\n");
    FOR_EACH (row, matrix->rows)
        FOR_EACH (cell, row->cells) {
            const struct comparison_row *judged = cell->against_base;
            const struct value cells[] = {
                value_of_text(row->name),
                value_of_text(matrix->columns.items[cell - row->cells.items].name),
                value_of_text(run_state_names[cell->state]),
                value_of_text(matrix->metric),
                value_of_text(matrix->unit),
                value_of_number(cell->median),
                value_of_number(judged ? judged->contrast.ratio : NAN),
                value_of_number(judged ? judged->contrast.ratio_ci.low : NAN),
                value_of_number(judged ? judged->contrast.ratio_ci.high : NAN),
                value_of_text(judged ? verdict_names[judged->contrast.verdict] : NULL),
                judged ? value_of_flag(judged->provisional) : (struct value){0},
                value_of_text(cell->run_id),
            };
            if (cell->run_id)
                add_line(out, cells, COUNT_OF(cells));
        }
}

void fleet_csv(struct text *out, const struct fleet *fleet)
{
    text_add(out, "name,label,metric,unit,machine,median,ratio,outlier,run_id\r\n");
    FOR_EACH (one, fleet->cases)
        FOR_EACH (member, one->machines) {
            const struct value cells[] = {
                value_of_text(one->name),       value_of_text(one->label),
                value_of_text(one->metric),     value_of_text(one->unit),
                value_of_text(member->machine), value_of_number(member->median),
                value_of_number(member->ratio), value_of_flag(member->outlier),
                value_of_text(member->run_id),
            };
            add_line(out, cells, COUNT_OF(cells));
        }
}

#define WHOSE "job_id series_id name label machine platform started_at state"

/* New columns go at the end, since people's sheets and scripts count on the order. Settings
 * that are not listed here follow the last one. */
#define RUN_COLUMNS                                                                                \
    "id " WHOSE " error source samples iterations median_ns ci_low_ns ci_high_ns mean_ns "         \
    "stddev_ns min_ns max_ns p75_ns p99_ns p995_ns p999_ns bytes bytes_per_second "                \
    "io_operations_per_second output_bytes peak_rss_bytes rss_growth_bytes user_cpu_ns "           \
    "system_cpu_ns cache_achieved verified shared warnings workload runtime strategy file_sizes "  \
    "copies corpus level codec executions steps io_delay passes concurrency pool_size access "     \
    "fsync buffer chunk_size buffer_offset huge_pages encoding cache latency target warmup "       \
    "operation directories project branch commit sync_call sync_every overwrite read_percent "     \
    "duration submitters rate chunk_mix distribution preallocate max_passes steady_state "         \
    "alongside steady_state_reached steady_state_rounds cliff_after_bytes cliff_ratio "            \
    "device_queue_depth"
#define SAMPLE_COLUMNS                                                                             \
    "run_id " WHOSE " sample time_ns iterations user_cpu_ns system_cpu_ns peak_rss_bytes "         \
    "rss_growth_bytes longest_stall_ns cpu_ns project branch commit"

/* Those of the metrics of I/O that have columns in every table of runs and of samples. */
static bool has_columns(const struct metric *metric)
{
    return !metric->is_counter && !metric_is_repeat(metric) &&
           (metric->percentile || metric->higher_is_better);
}

static struct metric_list metrics_in_columns(struct arena *arena, struct metric_list more)
{
    struct metric_list list = {0};
    for (const struct metric *metric = metric_table; metric->name; metric++)
        if (has_columns(metric))
            LIST_ADD(arena, &list, metric);
    FOR_EACH (metric, more)
        if (!has_columns(*metric))
            LIST_ADD(arena, &list, *metric);
    return list;
}

static void add_heading(struct text *out, struct strings columns)
{
    FOR_EACH (column, columns) {
        text_add(out, column == columns.items ? "" : ",");
        add_text(out, *column);
    }
    text_add(out, "\r\n");
}

static void add_estimate(struct arena *arena, struct map *row, struct estimate estimate)
{
    LIST_ADD(arena, row, {estimate.name, value_of_number(estimate.median)});
    LIST_ADD(arena, row,
             {arena_printf(arena, "%s_ci_low", estimate.name), value_of_number(estimate.ci_low)});
    LIST_ADD(arena, row,
             {arena_printf(arena, "%s_ci_high", estimate.name), value_of_number(estimate.ci_high)});
}

/* Puts the members of an object in its place, as NAME_MEMBER. */
static void add_members(struct arena *arena, struct map *row, const char *name)
{
    struct map members = value_map(map_get(*row, name));
    map_remove(row, name);
    FOR_EACH (member, members)
        LIST_ADD(arena, row, {arena_printf(arena, "%s_%s", name, member->name), member->value});
}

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
static void add_run_rows(struct text *out, struct runs runs, bool with_heading,
                         struct metric_list more, const struct value *ranks)
{
    LOCAL_ARENA(arena);
    struct strings columns = strings_from_words(&arena, RUN_COLUMNS);
    struct metric_list shown = metrics_in_columns(&arena, more);
    struct map named = {0};
    FOR_EACH (metric, shown)
        add_estimate(&arena, &named, (struct estimate){.name = (*metric)->name});
    FOR_EACH (column, named)
        strings_add_once(&arena, &columns, column->name);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if (!setting->replaces)
            strings_add_once(&arena, &columns, setting->name);
    if (ranks)
        LIST_ADD(&arena, &columns, "rank");
    if (with_heading)
        add_heading(out, columns);
    FOR_EACH (run, runs) {
        LOCAL_ARENA(scratch);
        struct run_row brief = {*run, (int64_t)run_sample_count(run),
                                strings_join(&scratch, run->warnings, ". ")};
        /* No column needs these, and they can be large. */
        brief.run.samples_ns.count = brief.run.sample_figures.count = brief.run.conditions.count =
            0;
        brief.run.timeline = NULL;
        struct map row = record_to_map(&scratch, &run_row_type, &brief, IN_REPLY);
        FOR_EACH (metric, shown)
            add_estimate(&scratch, &row, metric_estimate(*metric, run));
        add_members(&scratch, &row, "cliff");
        add_members(&scratch, &row, "steady_state");
        struct map times = value_map(map_get(row, "time_ns"));
        FOR_EACH (time, times)
            LIST_ADD(&scratch, &row, {arena_printf(&scratch, "%s_ns", time->name), time->value});
        FOR_EACH (setting, run->bench.settings)
            LIST_ADD(&scratch, &row, *setting);
        if (ranks)
            LIST_ADD(&scratch, &row, {"rank", ranks[run - runs.items]});
        FOR_EACH (counter, run->counters)
            LIST_ADD(&scratch, &row, {counter->name, value_of_number(counter->value)});
        add_row(out, columns, row);
    }
}

void run_rows_csv(struct text *out, struct runs runs, bool with_heading, struct metric_list more)
{
    add_run_rows(out, runs, with_heading, more, NULL);
}

/* With several metrics, the first one ranks. */
void job_csv(struct text *out, const struct job_view *view, struct metric_list more)
{
    LOCAL_ARENA(arena);
    struct value *ranks = ARENA_NEW(&arena, struct value, view->runs.count + 1);
    FOR_EACH (ranking, view->ranking)
        FOR_EACH (row, ranking->rows)
            if (row->rank != NONE && !ranks[row->position].kind)
                ranks[row->position] = value_of_integer(row->rank);
    add_run_rows(out, view->runs, true, more, ranks);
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
    NESTED_NAMED("origin", run.origin, FIELD_EMBEDDED, origin_type, 0),
    FIELD_NAMED("started_at", run.started_at, AS_TIME),
    CHOICE_NAMED("state", run.state, run_state_names, 0),
    FIELD(sample, 0, "Counting from 1."),
    FIELD(time_ns, NULLABLE),
    {0},
};

/* Without columns, it writes lines of JSON. */
static void add_samples(struct text *out, const struct run *run, struct strings columns,
                        struct metric_list more)
{
    LOCAL_ARENA(arena);
    struct map row =
        record_to_map(&arena, &sample_row_type, &(struct sample_row){.run = *run}, IN_REPLY);
    struct map fields = row;
    struct sample_figures figures = {0};
    struct metric_list shown = metrics_in_columns(&arena, more);
    FOR_EACH (metric, shown)
        LIST_ADD(&arena, &figures, {(*metric)->name, metric_samples(&arena, *metric, run)});
    FOR_EACH (figure, run->sample_figures)
        LIST_ADD(&arena, &figures, *figure);
    for (size_t i = 0; i < run_sample_count(run); i++) {
        row.count = fields.count;
        *map_find(row, "sample") = value_of_integer((int64_t)i + 1);
        *map_find(row, "time_ns") = value_of_number(
            run->samples_ns.count && !run->bench.duration_ns ? run->samples_ns.items[i] : NAN);
        FOR_EACH (figure, figures)
            if (figure->values.count == run_sample_count(run) && !map_find(fields, figure->name))
                LIST_ADD(&arena, &row, {figure->name, value_of_number(figure->values.items[i])});
        if (columns.count) {
            add_row(out, columns, row);
        } else {
            text_add_value(out, value_of_map(row), false);
            text_add(out, "\n");
        }
    }
}

void sample_rows_csv(struct text *out, struct runs runs, bool with_heading, struct metric_list more)
{
    LOCAL_ARENA(arena);
    struct strings columns = strings_from_words(&arena, SAMPLE_COLUMNS);
    struct metric_list shown = metrics_in_columns(&arena, more);
    FOR_EACH (metric, shown)
        strings_add_once(&arena, &columns, (*metric)->name);
    if (with_heading)
        add_heading(out, columns);
    FOR_EACH (run, runs)
        add_samples(out, run, columns, more);
}

void sample_rows_json(struct text *out, struct runs runs)
{
    FOR_EACH (run, runs)
        add_samples(out, run, (struct strings){0}, (struct metric_list){0});
}
