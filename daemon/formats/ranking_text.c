#include "formats/ranking_text.h"

#include "analysis/groups.h"
#include "workloads/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* What a table has beside the usual columns. */
struct columns {
    bool time_per_mib;
    bool memory_growth; /* in place of throughput */
    bool output;
    bool iops;
};

static const char *title_of(const struct run *run)
{
    return run->title ? run->title : run->name;
}

static bool is_from_fio(const struct run *run)
{
    return string_is(run->source, "fio");
}

static struct columns columns_for(struct runs runs, struct places rows)
{
    const struct run *best = &runs.items[rows.items[0].position];
    const struct workload_type *workload = workload_find(best->bench.workload);
    struct columns columns = {
        .time_per_mib = is_from_fio(best),
        .memory_growth = workload && workload->shows_memory_growth,
        .output = workload && workload->shows_output_size,
    };
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        columns.iops |= run->bench.access == ACCESS_RANDOM || is_from_fio(run);
    }
    return columns;
}

static void add_headings(struct table *table, struct columns columns)
{
    table_add_column(table, columns.time_per_mib ? "time per MiB" : "median");
    table_add_column(table, "95% interval");
    table_add_column(table, columns.memory_growth ? "memory growth" : "throughput");
    if (columns.output)
        table_add_column(table, "output");
    table_add_column(table, "peak memory");
    table_add_column(table, "samples");
    if (columns.iops)
        table_add_column(table, "IOPS");
}

static void add_row(struct table *table, struct columns columns, const struct run *run,
                    int64_t rank)
{
    table_addf(table, rank == NONE ? "-" : "%" PRId64, rank);
    if (run->state == RUN_DONE)
        table_add(table, title_of(run));
    else
        table_addf(table, "%s (%s)", title_of(run), run_state_names[run->state]);
    table_add_duration(table, run->time_ns.median);
    table_add_interval(table, run->time_ns.ci_low, run->time_ns.ci_high);
    if (columns.memory_growth)
        table_add_size(table, run->rss_growth_bytes);
    else
        table_add_rate(table, run->bytes == 0 ? NAN : run->bytes_per_second);
    if (columns.output)
        table_add_size(table, run->output_bytes);
    table_add_size(table, run->peak_rss_bytes);
    table_addf(table, "%zu", run->samples_ns.count);
    if (columns.iops)
        table_addf(table, isnan(run->io_operations_per_second) ? "-" : "%.0f",
                   run->io_operations_per_second);
}

struct short_text interval_text(struct interval interval)
{
    struct short_text shown = {""};
    if (!isnan(interval.low))
        snprintf(shown.text, sizeof shown.text, " (%.2f to %.2f)", interval.low, interval.high);
    return shown;
}

static void add_comparison(struct report report, const char *best, const char *other,
                           const struct place *row)
{
    double ratio = row->contrast->ratio;
    struct short_text interval = interval_text(row->contrast->ratio_ci);
    bool clear = row->contrast->verdict == VERDICT_SLOWER;
    bool too_few = row->contrast->verdict == VERDICT_TOO_FEW_SAMPLES;
    if (isnan(ratio))
        report_line(report, "%s took no measurable time, so it has no ratio to %s", best, other);
    else if (clear || too_few)
        report_line(report, "%s %s %.2f times faster than %s%s%s", best, clear ? "is" : "looks",
                    ratio, other, interval.text,
                    too_few ? ", but there are too few samples to be sure" : "");
    else
        report_line(report, "no clear difference between %s and %s: ratio %.2f%s", best, other,
                    ratio, interval.text);
    if (row->causes->confounded && (clear || too_few))
        report_line(report, "  %s", row->causes->note);
}

static const char *chosen_line(struct arena *arena, const struct run *run)
{
    struct text line = {0};
    text_addf(&line, "%s chose", title_of(run));
    FOR_EACH (entry, run->chosen) {
        text_addf(&line, " %s=", entry->name);
        if (entry->value.kind == VALUE_TEXT)
            text_add(&line, entry->value.text);
        else if (entry->value.kind == VALUE_INTEGER && string_ends_with(entry->name, "_size"))
            text_add(&line, units_size_exact(entry->value.integer).text);
        else
            text_add_value(&line, entry->value, false);
    }
    return arena_take_text(arena, &line);
}

static void add_remarks(struct arena *arena, struct strings *remarks, const struct run *run)
{
    if (run->chosen.count)
        LIST_ADD(arena, remarks, chosen_line(arena, run));
    struct strings latencies = {0};
    FOR_EACH (latency, run->latency_ns)
        if (!isnan(latency->value))
            LIST_ADD(
                arena, &latencies,
                arena_printf(arena, "%s %s", latency->name, units_duration(latency->value).text));
    if (latencies.count)
        LIST_ADD(arena, remarks,
                 arena_printf(arena, "Latency of %s: %s", title_of(run),
                              strings_join(arena, latencies, ", ")));
    if (run->error)
        LIST_ADD(arena, remarks,
                 arena_printf(arena, "%s (%s): %s", title_of(run), run_state_names[run->state],
                              run->error));
}

/* A warning that several runs share is said once. */
static void add_warnings(struct arena *arena, struct strings *remarks, struct runs runs,
                         struct places rows)
{
    struct groups by_warning = {0};
    FOR_EACH (row, rows)
        FOR_EACH (warning, runs.items[row->position].warnings)
            groups_add(arena, &by_warning, *warning, (size_t)row->position);
    FOR_EACH (group, by_warning.list) {
        struct strings titles = {0};
        FOR_EACH (position, (*group)->positions)
            LIST_ADD(arena, &titles, title_of(&runs.items[*position]));
        titles = strings_without_repeats(arena, titles);
        LIST_ADD(arena, remarks,
                 arena_printf(arena, "Warning for %s: %s", strings_join(arena, titles, "; "),
                              (*group)->name));
    }
}

static void add_ranking(struct arena *arena, struct report report, const char *heading,
                        struct runs runs, struct places rows)
{
    struct columns columns = columns_for(runs, rows);
    struct strings remarks = {0};
    struct table table;
    table_init(&table, "rlrrrrrrr", "#|case");
    add_headings(&table, columns);
    FOR_EACH (row, rows) {
        add_row(&table, columns, &runs.items[row->position], row->rank);
        add_remarks(arena, &remarks, &runs.items[row->position]);
    }
    add_warnings(arena, &remarks, runs, rows);

    report_heading(report, 2, heading);
    report_table(report, &table);
    if (remarks.count || (rows.count > 1 && rows.items[1].contrast))
        report_gap(report);
    FOR_EACH (row, rows)
        if (row->contrast)
            add_comparison(report, title_of(&runs.items[rows.items[0].position]),
                           title_of(&runs.items[row->position]), row);
    report_lines(report, "", remarks);
}

void ranking_text(struct arena *arena, struct report report, struct runs runs,
                  struct rankings rankings)
{
    /* Another tool's benchmarks mostly each do their own work, and read best as one list. */
    const char *source = runs.count ? runs.items[0].source : NULL;
    struct places unranked = {0};
    FOR_EACH (ranking, rankings) {
        if (source && ranking->rows.count == 1)
            LIST_ADD(arena, &unranked, {.position = ranking->rows.items[0].position, .rank = NONE});
        else
            add_ranking(arena, report, ranking->work, runs, ranking->rows);
    }
    if (unranked.count)
        add_ranking(arena, report, source, runs, unranked);
}
