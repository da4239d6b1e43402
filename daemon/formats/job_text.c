#include "formats/job_text.h"

#include "analysis/ranking.h"
#include "formats/claims_text.h"
#include "formats/matrix_table.h"
#include "formats/progress_text.h"
#include "formats/ranking_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void note_machine(json_t *lines, const json_t *run)
{
    const json_t *conditions = json_object_get(run, "conditions");
    struct text line = {0};
    text_add(&line, json_get_text(run, "machine"));
    if (json_get_text(run, "platform"))
        text_addf(&line, " (%s)", json_get_text(run, "platform"));
    if (json_get_text(conditions, "cpu"))
        text_addf(&line, ", %s", json_get_text(conditions, "cpu"));
    if (json_get_integer(conditions, "cores"))
        text_addf(&line, ", %" PRId64 " cores", json_get_integer(conditions, "cores"));
    if (json_get_integer(conditions, "memory_bytes"))
        text_addf(&line, ", %s", units_size(json_get_number(conditions, "memory_bytes")).text);
    if (json_get_text(conditions, "kernel"))
        text_addf(&line, ", Linux %s", json_get_text(conditions, "kernel"));
    json_add_note(lines, "Machine: %s", text_get(&line));
    text_fini(&line);
}

static void add_conditions(struct report report, const json_t *runs)
{
    json_t *lines = json_array();
    json_t *runtimes = json_array();
    FOR_EACH_ITEM (run, i, runs) {
        const json_t *conditions = json_object_get(run, "conditions");
        note_machine(lines, run);
        const char *runtime = json_get_text(json_object_get(run, "case"), "runtime");
        const char *version = json_get_text(conditions, "runtime_version");
        if (version && !string_is(runtime, "native"))
            json_add_note(runtimes, "%s %s", runtime, version);
        const json_t *disk = json_object_get(conditions, "disk");
        const char *model = json_get_text(disk, "model");
        if (json_is_object(disk))
            json_add_note(lines, "Disk:    %s on %s%s%s, mounted at %s (target %s)",
                          json_get_text_or(disk, "file_system", "?"),
                          json_get_text_or(disk, "device", "?"), model ? ", " : "",
                          model ? model : "", json_get_text_or(disk, "mount", "?"),
                          json_get_text(disk, "target"));
    }
    report_lines(report, "", lines);
    struct text versions = {0};
    text_add_joined(&versions, runtimes, ", ");
    if (versions.length)
        report_line(report, "Runtime: %s", text_get(&versions));
    text_fini(&versions);
    json_decref(runtimes);
    json_decref(lines);
}

static void add_explanation(struct report report, const json_t *job)
{
    const json_t *gap = json_object_get(job, "gap");
    if (!json_is_object(gap))
        return;
    report_gap(report);
    if (isnan(json_get_number(gap, "ratio")))
        report_line(report, "The two ends could not both be measured.");
    else
        report_line(report, "The other takes %.2f times as long as the base%s%s.",
                    json_get_number(gap, "ratio"), ranking_interval(gap).text,
                    json_text_is(gap, "verdict", "no_clear_difference")
                        ? ", which is no clear difference"
                    : json_text_is(gap, "verdict", "too_few_samples")
                        ? ", but there are too few samples to be sure"
                    : json_get_flag(gap, "provisional") ? ", in separate jobs"
                                                        : "");
    const json_t *reproduced = json_object_get(gap, "reproduced");
    if (json_is_false(reproduced))
        report_line(report,
                    "The original runs had a ratio of %.2f, which their settings do not reproduce.",
                    json_get_number(gap, "original_ratio"));
    FOR_EACH_ITEM (entry, i, json_object_get(job, "explanation"))
        report_line(report, "%zu. %s", i + 1, json_get_text(entry, "text"));
}

static void add_parts(struct report report, const json_t *job)
{
    struct table table;
    table_init(&table, "lllrl", "machine|job|state|warnings|remark");
    FOR_EACH_ITEM (part, i, json_object_get(job, "parts")) {
        const char *awaited = json_get_text(json_object_get(part, "progress"), "waits_for");
        size_t warnings = 0;
        FOR_EACH_ITEM (run, j, json_object_get(job, "runs"))
            if (json_text_is(run, "job_id", json_get_text(part, "id")))
                warnings += json_array_size(json_object_get(run, "warnings"));
        table_add(&table, json_get_text(part, "machine"));
        table_add(&table, json_get_text(part, "id"));
        table_add(&table, json_get_text(part, "state"));
        table_addf(&table, "%zu", warnings);
        if (awaited)
            table_addf(&table, "waits for %s", awaited);
        else
            table_add(&table, json_get_text(part, "error"));
    }
    report_gap(report);
    report_table(report, &table);
    (report.markdown ? matrix_markdown : matrix_text)(report.out, json_object_get(job, "matrix"));
}

static void add_progress(struct report report, const json_t *job)
{
    struct text line = {0};
    progress_text(&line, json_object_get(job, "progress"));
    report_line(report, "%s", text_get(&line));
    report_line(report, "Follow it with curl -N at /api/v1/jobs/%s/events?format=text",
                json_get_text(job, "id"));
    text_fini(&line);
}

static void write_job(struct report report, const json_t *job)
{
    const json_t *runs = json_object_get(job, "runs");
    const char *name = json_get_text(job, "name");
    char *heading = xasprintf("Job %s%s%s: %s", json_get_text(job, "id"), name ? ", " : "",
                              name ? name : "", json_get_text(job, "state"));
    report_heading(report, 1, heading);
    free(heading);
    if (!json_text_is(json_object_get(job, "progress"), "phase", "finished"))
        add_progress(report, job);
    if (!json_array_size(runs) && json_get_text(job, "error"))
        report_line(report, "%s", json_get_text(job, "error"));
    if (json_array_size(json_object_get(job, "parts"))) {
        add_parts(report, job);
    } else {
        add_conditions(report, runs);
        ranking_text(report, runs, json_object_get(job, "ranking"));
    }
    add_explanation(report, job);
    if (json_array_size(runs))
        claims_text(report, json_object_get(job, "claims"));
    if (json_array_size(json_object_get(job, "notes")))
        report_gap(report);
    report_lines(report, "Note: ", json_object_get(job, "notes"));
}

void job_text(struct text *out, const json_t *job)
{
    write_job((struct report){out, false}, job);
}

void job_markdown(struct text *out, const json_t *job)
{
    write_job((struct report){out, true}, job);
}

static void add_counters(struct text *out, const json_t *counters)
{
    struct table table;
    table_init(&table, "lr", "counter|per iteration");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)counters, name, value) {
        table_add(&table, name);
        if (string_ends_with(name, "_ns"))
            table_add_duration(&table, json_number_value(value));
        else if (string_ends_with(name, "_bytes"))
            table_add_size(&table, json_number_value(value));
        else
            table_addf(&table, "%.10g", json_number_value(value));
    }
    text_add(out, "\n");
    table_finish(&table, out);
}

void run_text(struct text *out, const json_t *run)
{
    struct report report = {out, false};
    json_t *runs = json_pack("[O]", run);
    json_t *ranking = ranking_of(runs);
    report_line(report, "Run %s of job %s, %s: %s", json_get_text(run, "id"),
                json_get_text(run, "job_id"), json_get_text(run, "name"),
                json_get_text(run, "state"));
    add_conditions(report, runs);
    ranking_text(report, runs, ranking);
    json_decref(ranking);
    json_decref(runs);
    if (json_object_size(json_object_get(run, "counters")))
        add_counters(out, json_object_get(run, "counters"));
}
