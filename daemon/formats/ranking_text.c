/* The rankings of a job or a run, as a part of its report. */
#include "analysis/groups.h"
#include "formats/charts.h"
#include "formats/formats.h"
#include "runtimes/runtime.h"

#include <inttypes.h>
#include <math.h>

static void add_rank(struct table *table, const struct place *row, const struct run *run)
{
    table_addf(table, row->rank == NONE ? "-" : "%" PRId64, row->rank);
    if (run->state == RUN_DONE)
        table_add(table, run_title(run));
    else
        table_addf(table, "%s (%s)", run_title(run), run_state_names[run->state]);
}

static void add_metric_table(struct report report, struct runs runs, struct places rows,
                             const struct metric *metric)
{
    struct table table;
    table_init(&table, "rlrr", "#|case");
    table_add_column(&table, metric->name);
    table_add_column(&table, "95% interval");
    FOR_EACH (row, rows) {
        struct estimate estimate = metric_estimate(metric, &runs.items[row->position]);
        add_rank(&table, row, &runs.items[row->position]);
        table_add(&table, quantity_text(estimate.median, metric->unit).text);
        table_add_interval(&table, estimate.ci_low, estimate.ci_high, metric->unit);
    }
    report_table(report, &table);
}

static void add_timed_table(struct report report, struct runs runs, struct places rows)
{
    struct table table;
    table_init(&table, "rlrrrrrrr", "#|case|" TIMED_RUN_HEADINGS);
    FOR_EACH (row, rows) {
        add_rank(&table, row, &runs.items[row->position]);
        timed_run_add_cells(&table, &runs.items[row->position]);
    }
    report_table(report, &table);
}

static void add_time_table(struct report report, struct runs runs, struct places rows)
{
    const struct run *best = &runs.items[rows.items[0].position];
    const struct workload_type *workload = workload_find(best->bench.workload);
    bool growth = workload && workload->shows_memory_growth;
    bool output = workload && workload->shows_output_size;
    bool shows_cpu = best->code && !best->result;
    bool iops = false;
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        bool counts_operations = !run->bench.access && !isnan(run->io_operations_per_second);
        iops |=
            counts_operations || run->bench.access == ACCESS_RANDOM || run_is_timed_per_mib(run);
    }
    LOCAL_TEXT(headings);
    text_addf(&headings, "#|case|%s|95%% interval|%s%s|peak memory|samples%s",
              run_is_timed_per_mib(best) ? "time per MiB" : "median",
              growth      ? "memory growth"
              : shows_cpu ? "CPU"
                          : "throughput",
              output ? "|output" : "", iops ? "|IOPS" : "");
    struct table table;
    table_init(&table, "rlrrrrrrr", headings.data);
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        add_rank(&table, row, run);
        table_add(&table, figure_text(run->time_ns.median, units_duration).text);
        table_add_interval(&table, run->time_ns.ci_low, run->time_ns.ci_high, UNIT_NS);
        struct short_text rate =
            figure_text(run->bytes == 0 ? NAN : run->bytes_per_second, units_rate);
        if (shows_cpu)
            rate =
                figure_text(metric_median(metric_find(&table.arena, "cpu"), run), units_duration);
        table_add(&table, growth ? figure_text(run->rss_growth_bytes, units_size).text : rate.text);
        if (output)
            table_add_size(&table, run->output_bytes);
        table_add_size(&table, run->peak_rss_bytes);
        table_addf(&table, "%zu", run_sample_count(run));
        double operations = run->io_operations_per_second;
        if (iops)
            table_addf(&table, isnan(operations) ? "-" : "%.0f", operations);
    }
    report_table(report, &table);
}

/* Where more is better, the ratio to the best may be too small for two decimals. */
static struct short_text ratio_text(double ratio)
{
    return ratio < 1 ? units_figure(ratio) : short_printf("%.2f", ratio);
}

struct short_text ratio_interval_text(struct interval interval)
{
    if (isnan(interval.low))
        return (struct short_text){0};
    return short_printf(" (%s to %s)", ratio_text(interval.low).text,
                        ratio_text(interval.high).text);
}

static void add_comparison(struct report report, const char *best, const char *other,
                           const struct place *row, const struct metric *metric)
{
    double ratio = row->contrast->ratio;
    struct short_text interval = ratio_interval_text(row->contrast->ratio_ci);
    bool clear = row->contrast->verdict == VERDICT_SLOWER;
    bool too_few = row->contrast->verdict == VERDICT_TOO_FEW_SAMPLES;
    const char *doubt = too_few ? ", but there are too few samples to be sure" : "";
    if (too_few && row->rank == NONE)
        doubt = ", but the samples that could confirm it were dropped";
    if (isnan(ratio) && metric == DEFAULT_METRIC)
        report_line(report, "%s took no measurable time, so it has no ratio to %s", best, other);
    else if (isnan(ratio))
        report_line(report, "%s and %s have no ratio in %s", best, other, metric->name);
    else if ((clear || too_few) && metric != DEFAULT_METRIC)
        report_line(report, "%s has %s times the %s of %s%s%s", other, ratio_text(ratio).text,
                    metric->name, best, interval.text, doubt);
    else if (clear || too_few)
        report_line(report, "%s %s %.2f times faster than %s%s%s", best, clear ? "is" : "looks",
                    ratio, other, interval.text, doubt);
    else
        report_line(report, "no clear difference between %s and %s: ratio %.2f%s", best, other,
                    ratio, interval.text);
    if (row->causes->confounded && (clear || too_few))
        report_line(report, "  %s", row->causes->note);
}

static void add_latencies(struct arena *arena, struct strings *remarks, const char *kind,
                          const struct run *run, struct figures latencies)
{
    LOCAL_TEXT(text);
    FOR_EACH (latency, latencies)
        if (!isnan(latency->value))
            text_addf(&text, "%s%s %s", text.length ? ", " : "", latency->name,
                      units_duration(latency->value).text);
    if (text.length)
        STRINGS_ADDF(arena, remarks, "%s of %s: %s", kind, run_title(run), text.data);
}

static void add_remarks(struct arena *arena, struct strings *remarks, const struct run *run)
{
    const char *title = run_title(run);
    LOCAL_TEXT(chosen);
    FOR_EACH (entry, run->chosen) {
        text_addf(&chosen, " %s=", entry->name);
        if (entry->value.kind == VALUE_TEXT)
            text_add(&chosen, entry->value.text);
        else if (entry->value.kind == VALUE_INTEGER && string_ends_with(entry->name, "_size"))
            text_add(&chosen, units_size_exact(entry->value.integer).text);
        else
            text_add_value(&chosen, entry->value, false);
    }
    if (chosen.length)
        STRINGS_ADDF(arena, remarks, "%s chose%s", title, chosen.data);
    add_latencies(arena, remarks, "Latency", run, run->latency_ns);
    add_latencies(arena, remarks, "Sync latency", run, run->sync_latency_ns);
    add_latencies(arena, remarks, "Loop delay", run, run->loop_delay_ns);
    load_add_remarks(arena, remarks, run, title);
    struct function_shares functions =
        run->profile ? profile_functions(arena, run->profile) : (struct function_shares){0};
    LOCAL_TEXT(busiest);
    for (size_t i = 0; i < functions.count && i < 3; i++)
        text_addf(&busiest, "%s%s %.0f%%", i ? ", " : "", functions.items[i].name,
                  100 * functions.items[i].share);
    if (busiest.length)
        STRINGS_ADDF(arena, remarks, "Profile of %s: %s; the rest is at /api/v1/runs/%s/profile",
                     title, busiest.data, run->id);
    if (run->error)
        STRINGS_ADDF(arena, remarks, "%s (%s): %s", title, run_state_names[run->state], run->error);
}

static void add_charts(struct arena *arena, struct report report, struct runs runs,
                       struct places rows, const struct metric *metric)
{
    struct bars bars = {0};
    bool contested = rows.items[rows.count - 1].rank > 1;
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        struct estimate estimate = metric_estimate(metric, run);
        if (run->state == RUN_DONE)
            LIST_ADD(arena, &bars,
                     {run_title(run),
                      estimate.median,
                      {estimate.ci_low, estimate.ci_high},
                      metric_samples(arena, metric, run),
                      contested && row->rank == 1 ? BAR_BETTER : BAR_PLAIN});
    }
    chart_bars(report,
               arena_printf(
                   arena,
                   "The median %s with its 95%% interval, and a dot for each sample. %s is better.",
                   metric->name, metric->higher_is_better ? "More" : "Less"),
               metric->unit, bars);
    FOR_EACH (row, rows)
        timeline_report(report, &runs.items[row->position], run_title(&runs.items[row->position]));
}

static void add_ranking(struct arena *arena, struct report report, const char *heading,
                        struct runs runs, struct places rows, const struct metric *metric,
                        struct strings tradeoffs)
{
    struct strings remarks = {0};
    strings_append(arena, &remarks, tradeoffs);
    struct groups by_warning = {0}; /* A warning that several runs share is said once. */
    FOR_EACH (row, rows) {
        add_remarks(arena, &remarks, &runs.items[row->position]);
        FOR_EACH (reason, runs.items[row->position].unmeasured)
            strings_add_note(arena, &remarks, "Not measured: %s.", *reason);
        FOR_EACH (warning, runs.items[row->position].warnings)
            groups_add(arena, &by_warning, *warning, (size_t)row->position);
    }
    if (report.style == REPORT_HTML) /* which has a section for them */
        by_warning.list.count = 0;
    FOR_EACH (group, by_warning.list) {
        struct strings titles = {0};
        FOR_EACH (position, (*group)->positions)
            LIST_ADD(arena, &titles, run_title(&runs.items[*position]));
        const char *whose =
            strings_join_some(arena, strings_without_repeats(arena, titles), "; ", A_FEW_NAMES);
        STRINGS_ADDF(arena, &remarks, "Warning for %s: %s", whose, (*group)->name);
    }

    report_heading(report, 2, heading);
    if (report.style == REPORT_HTML)
        add_charts(arena, report, runs, rows, metric);
    const struct run *best = &runs.items[rows.items[0].position];
    if (best->bench.duration_ns && (metric == DEFAULT_METRIC || metric == metric_main(arena, best)))
        add_timed_table(report, runs, rows);
    else if (metric == DEFAULT_METRIC)
        add_time_table(report, runs, rows);
    else
        add_metric_table(report, runs, rows, metric);
    if (remarks.count || (rows.count > 1 && rows.items[1].contrast))
        report_gap(report);
    FOR_EACH (row, rows)
        if (row->contrast)
            add_comparison(report, run_title(&runs.items[rows.items[0].position]),
                           run_title(&runs.items[row->position]), row, metric);
    report_lines(report, "", remarks);
}

void rankings_report(struct arena *arena, struct report report, struct runs runs,
                     struct rankings rankings)
{
    /* Another tool's benchmarks mostly each do their own work, and read best as one list. */
    const char *source = runs.count && !runs.items[0].code ? runs.items[0].source : NULL;
    struct groups unranked = {0}; /* by metric */
    FOR_EACH (ranking, rankings) {
        if (source && ranking->rows.count == 1)
            groups_add(arena, &unranked, ranking->metric, (size_t)(ranking - rankings.items));
        else
            add_ranking(arena, report, ranking->work, runs, ranking->rows, ranking->judged,
                        ranking->tradeoffs);
    }
    FOR_EACH (group, unranked.list) {
        struct places rows = {0};
        FOR_EACH (position, (*group)->positions)
            LIST_ADD(arena, &rows,
                     {.position = rankings.items[*position].rows.items[0].position, .rank = NONE});
        if (rows.count)
            add_ranking(arena, report, source, runs, rows,
                        rankings.items[(*group)->positions.items[0]].judged, (struct strings){0});
    }
}
