/* A job or a run as a report. */
#include "analysis/findings.h"
#include "analysis/groups.h"
#include "base/numbers.h"
#include "formats/formats.h"
#include "runtimes/runtime.h"

#include <inttypes.h>
#include <math.h>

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

static const char *kernel_name(const char *os)
{
    return !os || string_is(os, "linux") ? "Linux" : string_is(os, "macos") ? "Darwin" : os;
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
            text_addf(&line, ", %s %s", kernel_name(map_get_text(run->conditions, "os")), kernel);
        LIST_ADD(arena, &lines, arena_take_text(arena, &line));

        struct value disk = map_get(run->conditions, "disk");
        if (disk.kind == VALUE_MAP)
            add_disk(arena, &lines, disk.map);
        /* The native worker's version is that of benchd itself. */
        const char *runtime = run->bench.runtime;
        const char *version = map_get_text(run->conditions, "runtime_version");
        if (runtime && version && run->bench.runtime_kind)
            strings_add_note(arena, &runtimes, "%s (%s %s)", runtime,
                             case_runtime(&run->bench)->title, version);
        else if (runtime && version && !(case_runtime(&run->bench)->traits & TRAIT_NATIVE))
            strings_add_note(arena, &runtimes, "%s %s", runtime, version);
    }
    report_lines(report, "", lines);
    commits_report(report, runs);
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
                    ratio_interval_text(contrast.ratio_ci).text, doubt);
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
        else if (part->partly_done && !part->error)
            table_add(&table, "partly done");
        else
            table_add(&table, part->error);
    }
    report_gap(report);
    report_table(report, &table);
}

static void add_appendix(struct arena *arena, struct report report, const struct job_view *view)
{
    struct run_pointers runs = {0};
    FOR_EACH (run, view->runs)
        LIST_ADD(arena, &runs, run);
    appendix_report(report, runs);
    if (view->job.findings.bisection)
        cases_report(report, runs);
    else if (!view->job.source && view->job.case_count)
        spec_report(report, view->job.spec);
}

void job_report(struct report report, const struct job_view *view)
{
    LOCAL_ARENA(arena);
    const struct job *job = &view->job;
    const char *title = arena_printf(&arena, "Job %s%s%s", job->id, job->name ? ", " : "",
                                     job->name ? job->name : "");
    /* Scripts look for "done" in the other styles. There the answer says what is missing. */
    bool partly = job->partly_done && report.style == REPORT_HTML;
    title = arena_printf(&arena, "%s: %s", with_origin(&arena, title, job->settings.origin),
                         partly ? "partly done" : job_state_names[job->state]);
    report_begin(report, title);
    /* On a pull request the comparison is the news, and it has the job's figures too. */
    bool for_review = view->comparison && report.style == REPORT_MARKDOWN;
    if (for_review)
        comparison_summary(report, view->comparison);
    report_heading(report, for_review ? 2 : 1, title);
    if (!for_review && job_state_is_final(job->state))
        report_answer(report, view->answer);
    /* What was asked for comes before the figures that it rests on. */
    bool judges_first = report.style == REPORT_HTML;
    if (judges_first && view->comparison)
        comparison_summary(report, view->comparison);
    if (judges_first && view->runs.count && job->findings.claims.count)
        claims_report(report, job->findings.claims);
    if (!job_state_is_final(job->state)) {
        LOCAL_TEXT(line);
        progress_text(&line, &job->progress);
        report_line(report, "%s", text_get(&line));
        report_line(report, "Follow it with curl -N at /api/v1/jobs/%s/events?format=text",
                    job->id);
    }
    if (!view->runs.count && job->error && job->state != JOB_FAILED)
        report_line(report, "%s", job->error);
    if (job->findings.bisection)
        bisection_report(report, job->findings.bisection);
    const struct gap *gap = job->findings.gap;
    if (gap && (gap->original || gap->repeated)) {
        add_explanation(report, *gap, job->findings.explanation);
        report_gap(report);
    }
    if (job->parts.count && !judges_first)
        add_parts(report, job->parts, view->runs);
    if (!job->parts.count) {
        add_conditions(&arena, report, view->runs);
        if (!for_review)
            rankings_report(&arena, report, view->runs, view->ranking);
    }
    outputs_report(report, view->runs);
    totals_report(report, view->totals);
    if (view->rates)
        rate_curves_report(report, view->rates->curves, job->parts.count);
    if (view->matrix && !for_review)
        matrix_summary(report, view->matrix);
    if (job->parts.count && judges_first)
        add_parts(report, job->parts, view->runs);
    if (!judges_first && view->runs.count && job->findings.claims.count)
        claims_report(report, job->findings.claims);
    if (job->notes.count)
        report_gap(report);
    report_lines(report, "Note: ", job->notes);
    if (view->comparison && report.style == REPORT_PLAIN)
        comparison_summary(report, view->comparison);
    add_appendix(&arena, report, view);
    report_end(report);
}

void job_text(struct text *out, const void *job_view)
{
    job_report((struct report){out, REPORT_PLAIN}, job_view);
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
    struct report report = {out, REPORT_PLAIN};
    struct run run = *(const struct run *)record;
    struct runs runs = {.items = &run, .count = 1};
    report_line(report, "Run %s of job %s, %s: %s", run.id, run.job_id, run.name,
                run_state_names[run.state]);
    add_conditions(&arena, report, runs);
    rankings_report(&arena, report, runs, rankings_of(&arena, runs, metric_choice_main(&arena)));
    outputs_report(report, runs);
    add_counters(report, run);
    add_metrics(&arena, report, run);
}
