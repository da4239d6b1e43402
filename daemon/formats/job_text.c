/* A job or a run as a report. */
#include "analysis/findings.h"
#include "analysis/groups.h"
#include "base/numbers.h"
#include "formats/formats.h"
#include "runtimes/runtime.h"

#include <inttypes.h>
#include <math.h>

static const char *title_of(const struct run *run)
{
    return run->title ? run->title : run->name;
}

static void add_rank(struct table *table, const struct place *row, const struct run *run)
{
    table_addf(table, row->rank == NONE ? "-" : "%" PRId64, row->rank);
    if (run->state == RUN_DONE)
        table_add(table, title_of(run));
    else
        table_addf(table, "%s (%s)", title_of(run), run_state_names[run->state]);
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
    bool iops = false;
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        bool counts_operations = !run->bench.access && !isnan(run->io_operations_per_second);
        iops |= counts_operations || run->bench.access == ACCESS_RANDOM ||
                string_is(run->source, "fio");
    }
    LOCAL_TEXT(headings);
    text_addf(&headings, "#|case|%s|95%% interval|%s%s|peak memory|samples%s",
              string_is(best->source, "fio") ? "time per MiB" : "median",
              growth ? "memory growth" : "throughput", output ? "|output" : "",
              iops ? "|IOPS" : "");
    struct table table;
    table_init(&table, "rlrrrrrrr", headings.data);
    FOR_EACH (row, rows) {
        const struct run *run = &runs.items[row->position];
        add_rank(&table, row, run);
        table_add(&table, figure_text(run->time_ns.median, units_duration).text);
        table_add_interval(&table, run->time_ns.ci_low, run->time_ns.ci_high, UNIT_NS);
        struct short_text rate =
            figure_text(run->bytes == 0 ? NAN : run->bytes_per_second, units_rate);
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

/* " (LOW to HIGH)", or nothing when the interval is not known. */
static struct short_text interval_text(struct interval interval)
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
    struct short_text interval = interval_text(row->contrast->ratio_ci);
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
        STRINGS_ADDF(arena, remarks, "%s of %s: %s", kind, title_of(run), text.data);
}

static void add_remarks(struct arena *arena, struct strings *remarks, const struct run *run)
{
    const char *title = title_of(run);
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
    load_add_remarks(arena, remarks, run, title);
    if (run->error)
        STRINGS_ADDF(arena, remarks, "%s (%s): %s", title, run_state_names[run->state], run->error);
}

static void add_ranking(struct arena *arena, struct report report, const char *heading,
                        struct runs runs, struct places rows, const struct metric *metric)
{
    struct strings remarks = {0};
    struct groups by_warning = {0}; /* A warning that several runs share is said once. */
    FOR_EACH (row, rows) {
        add_remarks(arena, &remarks, &runs.items[row->position]);
        FOR_EACH (warning, runs.items[row->position].warnings)
            groups_add(arena, &by_warning, *warning, (size_t)row->position);
    }
    FOR_EACH (group, by_warning.list) {
        struct strings titles = {0};
        FOR_EACH (position, (*group)->positions)
            LIST_ADD(arena, &titles, title_of(&runs.items[*position]));
        const char *whose =
            strings_join_some(arena, strings_without_repeats(arena, titles), "; ", A_FEW_NAMES);
        STRINGS_ADDF(arena, &remarks, "Warning for %s: %s", whose, (*group)->name);
    }

    report_heading(report, 2, heading);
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
            add_comparison(report, title_of(&runs.items[rows.items[0].position]),
                           title_of(&runs.items[row->position]), row, metric);
    report_lines(report, "", remarks);
}

static void add_rankings(struct arena *arena, struct report report, struct runs runs,
                         struct rankings rankings)
{
    /* Another tool's benchmarks mostly each do their own work, and read best as one list. */
    const char *source = runs.count ? runs.items[0].source : NULL;
    struct groups unranked = {0}; /* by metric */
    FOR_EACH (ranking, rankings) {
        if (source && ranking->rows.count == 1)
            groups_add(arena, &unranked, ranking->metric, (size_t)(ranking - rankings.items));
        else
            add_ranking(arena, report, ranking->work, runs, ranking->rows, ranking->judged);
    }
    FOR_EACH (group, unranked.list) {
        struct places rows = {0};
        FOR_EACH (position, (*group)->positions)
            LIST_ADD(arena, &rows,
                     {.position = rankings.items[*position].rows.items[0].position, .rank = NONE});
        if (rows.count)
            add_ranking(arena, report, source, runs, rows,
                        rankings.items[(*group)->positions.items[0]].judged);
    }
}

void progress_text(struct text *out, const struct progress *progress)
{
    enum { BAR_WIDTH = 24 };
    bool writing = progress->to_write_bytes > 0;
    int64_t done = writing ? larger(0, progress->written_bytes) : progress->samples_done;
    int64_t total = writing ? progress->to_write_bytes : progress->samples_total;
    int64_t filled = total > 0 ? (int64_t)((double)done / (double)total * BAR_WIDTH) : 0;
    text_add(out, "[");
    for (int64_t i = 0; i < BAR_WIDTH; i++)
        text_add(out, i < filled ? "#" : "-");
    text_addf(out, "] %s: ", progress->phase ? progress->phase : "");
    if (writing) {
        text_addf(out, "%s of %s written", units_size((double)done).text,
                  units_size((double)total).text);
        return;
    }
    text_addf(out, "%" PRId64 "/%" PRId64 " samples", done, total);
    if (progress->waits_for)
        text_addf(out, ", waits for %s", progress->waits_for);
    int64_t seconds = larger(1, divide_up(progress->remaining_ms, 1000));
    if (progress->remaining_ms != NONE)
        text_addf(out, ", about %" PRId64 " %s left",
                  seconds < 120 ? seconds : divide_up(seconds, 60), seconds < 120 ? "s" : "min");
}

static const char *known_text(struct map map, const char *name)
{
    return map_get_text(map, name) ? map_get_text(map, name) : "?";
}

static void add_disk(struct arena *arena, struct strings *lines, struct map disk)
{
    const char *model = map_get_text(disk, "model");
    const char *device = arena_printf(arena, "%s%s%s", known_text(disk, "device"),
                                      model ? ", " : "", model ? model : "");
    double size = value_number(map_get(disk, "device_bytes"));
    if (isnan(size))
        STRINGS_ADDF(arena, lines, "Disk:    %s on %s, mounted at %s (target %s)",
                     known_text(disk, "file_system"), device, known_text(disk, "mount"),
                     known_text(disk, "target"));
    else
        STRINGS_ADDF(arena, lines, "Disk:    the block device %s, of %s (target %s)", device,
                     units_size(size).text, known_text(disk, "target"));
    static const char *const parts[][2] = {
        {"firmware", "firmware"}, {"scheduler", "scheduler"}, {"write_cache", "cache"}};
    LOCAL_TEXT(drive);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (map_get_text(disk, parts[i][0]))
            text_addf(&drive, "%s%s %s", drive.length ? ", " : "", parts[i][1],
                      map_get_text(disk, parts[i][0]));
    if (drive.length)
        STRINGS_ADDF(arena, lines, "Drive:   %s", drive.data);
}

static void add_conditions(struct arena *arena, struct report report, struct runs runs)
{
    struct strings lines = {0};
    struct strings runtimes = {0};
    FOR_EACH (run, runs) {
        const char *cpu = map_get_text(run->conditions, "cpu");
        const char *kernel = map_get_text(run->conditions, "kernel");
        double cores = value_number(map_get(run->conditions, "cores"));
        double memory = value_number(map_get(run->conditions, "memory_bytes"));
        struct text line = {0};
        text_addf(&line, "Machine: %s", run->machine ? run->machine : "");
        if (run->platform)
            text_addf(&line, " (%s)", run->platform);
        if (cpu)
            text_addf(&line, ", %s", cpu);
        if (cores > 0)
            text_addf(&line, ", %.0f cores", cores);
        double quota = value_number(map_get(run->conditions, "cpu_quota"));
        if (quota > 0)
            text_addf(&line, " with a quota of %g", quota);
        if (memory > 0)
            text_addf(&line, ", %s", units_size(memory).text);
        if (kernel)
            text_addf(&line, ", Linux %s", kernel);
        LIST_ADD(arena, &lines, arena_take_text(arena, &line));

        struct value disk = map_get(run->conditions, "disk");
        if (disk.kind == VALUE_MAP)
            add_disk(arena, &lines, disk.map);
        /* The native worker's version is that of benchd itself. */
        const char *runtime = run->bench.runtime;
        const char *version = map_get_text(run->conditions, "runtime_version");
        if (runtime && version && !(runtime_type_of(runtime)->traits & TRAIT_NATIVE))
            strings_add_note(arena, &runtimes, "%s %s", runtime, version);
    }
    report_lines(report, "", lines);
    if (runtimes.count)
        report_line(report, "Runtime: %s", strings_join_some(arena, runtimes, ", ", A_FEW_NAMES));
}

static void add_explanation(struct report report, struct gap gap, struct effects effects)
{
    struct contrast contrast = gap.original ? gap.original->contrast : gap.repeated->contrast;
    const char *doubt = gap.original && gap.original->provisional ? ", in separate jobs" : "";
    if (contrast.verdict == VERDICT_NO_CLEAR_DIFFERENCE)
        doubt = ", which is no clear difference";
    if (contrast.verdict == VERDICT_TOO_FEW_SAMPLES)
        doubt = ", but there are too few samples to be sure";
    report_gap(report);
    if (isnan(contrast.ratio))
        report_line(report, "The two ends could not both be measured.");
    else
        report_line(report, "The other takes %.2f times as long as the base%s%s.", contrast.ratio,
                    interval_text(contrast.ratio_ci).text, doubt);
    if (gap.repeated && gap.repeated->reproduced == ANSWER_NO)
        report_line(report,
                    "The original runs had a ratio of %.2f, which their settings do not reproduce.",
                    gap.repeated->original_ratio);
    for (size_t i = 0; i < effects.count; i++)
        report_line(report, "%zu. %s", i + 1, effects.items[i].text ? effects.items[i].text : "");
}

static void add_parts(struct report report, struct job_parts parts, struct runs runs)
{
    struct table table;
    table_init(&table, "lllrl", "machine|job|state|warnings|remark");
    struct groups warnings_by_job = {0};
    FOR_EACH (run, runs)
        for (size_t i = 0; i < run->warnings.count; i++)
            groups_add(&table.arena, &warnings_by_job, run->job_id, i);
    FOR_EACH (part, parts) {
        TABLE_ADD(&table, part->machine, part->id, job_state_names[part->state]);
        table_addf(&table, "%zu", groups_find(&warnings_by_job, part->id).count);
        if (part->progress.waits_for)
            table_addf(&table, "waits for %s", part->progress.waits_for);
        else
            table_add(&table, part->error);
    }
    report_gap(report);
    report_table(report, &table);
}

static void write_job(struct report report, const struct job_view *view)
{
    LOCAL_ARENA(arena);
    const struct job *job = &view->job;
    const char *title = arena_printf(&arena, "Job %s%s%s", job->id, job->name ? ", " : "",
                                     job->name ? job->name : "");
    title = arena_printf(&arena, "%s: %s", with_origin(&arena, title, job->settings.origin),
                         job_state_names[job->state]);
    /* On a pull request the comparison is the news, and it has the job's figures too. */
    bool for_review = view->comparison && report.markdown;
    if (for_review)
        comparison_summary(report, view->comparison);
    report_heading(report, for_review ? 2 : 1, title);
    if (!job_state_is_final(job->state)) {
        LOCAL_TEXT(line);
        progress_text(&line, &job->progress);
        report_line(report, "%s", text_get(&line));
        report_line(report, "Follow it with curl -N at /api/v1/jobs/%s/events?format=text",
                    job->id);
    }
    if (!view->runs.count && job->error)
        report_line(report, "%s", job->error);
    if (job->parts.count) {
        add_parts(report, job->parts, view->runs);
    } else {
        add_conditions(&arena, report, view->runs);
        if (!for_review)
            add_rankings(&arena, report, view->runs, view->ranking);
    }
    totals_report(report, view->totals);
    if (view->rates)
        rate_curves_report(report, view->rates->curves, job->parts.count);
    if (view->matrix && !for_review)
        matrix_report(report, view->matrix);
    const struct gap *gap = job->findings.gap;
    if (gap && (gap->original || gap->repeated))
        add_explanation(report, *gap, job->findings.explanation);
    if (view->runs.count && job->findings.claims.count)
        claims_report(report, job->findings.claims);
    if (job->notes.count)
        report_gap(report);
    report_lines(report, "Note: ", job->notes);
    if (view->comparison && !for_review)
        comparison_summary(report, view->comparison);
}

void job_text(struct text *out, const void *job_view)
{
    write_job((struct report){out, false}, job_view);
}

void job_markdown(struct text *out, const void *job_view)
{
    write_job((struct report){out, true}, job_view);
}

static void add_counters(struct report report, struct run run)
{
    if (!run.counters.count)
        return;
    struct table table;
    table_init(&table, "lr",
               run.counter_units.count && run.counter_units.items[0].unit
                   ? "counter|value"
                   : "counter|per iteration");
    FOR_EACH (counter, run.counters) {
        struct short_text value = units_counter(counter->name, counter->value);
        FOR_EACH (given, run.counter_units)
            if (given->unit && string_is(given->name, counter->name))
                value = quantity_text(counter->value, given->unit);
        TABLE_ADD(&table, counter->name, isnan(counter->value) ? NULL : value.text);
    }
    report_gap(report);
    report_table(report, &table);
}

static void add_metrics(struct arena *arena, struct report report, struct run run)
{
    struct metric_list list = metrics_chosen(arena, (struct metric_choice){.all = true}, &run);
    /* The first table has the rest, so this one is for the intervals of latencies. */
    bool has_latencies = false;
    FOR_EACH (metric, list)
        has_latencies |= (*metric)->percentile && metric_is_sampled(*metric, &run);
    if (!has_latencies)
        return;
    struct table table;
    table_init(&table, "lrr", "metric|median|95% interval");
    FOR_EACH (metric, list) {
        struct estimate estimate = metric_estimate(*metric, &run);
        TABLE_ADD(&table, estimate.name, quantity_text(estimate.median, estimate.unit).text);
        table_add_interval(&table, estimate.ci_low, estimate.ci_high, estimate.unit);
    }
    report_gap(report);
    report_table(report, &table);
}

void run_text(struct text *out, const void *record)
{
    LOCAL_ARENA(arena);
    struct report report = {out, false};
    struct run run = *(const struct run *)record;
    struct runs runs = {.items = &run, .count = 1};
    report_line(report, "Run %s of job %s, %s: %s", run.id, run.job_id, run.name,
                run_state_names[run.state]);
    add_conditions(&arena, report, runs);
    add_rankings(&arena, report, runs, rankings_of(&arena, runs, metric_choice_main(&arena)));
    add_counters(report, run);
    add_metrics(&arena, report, run);
}
