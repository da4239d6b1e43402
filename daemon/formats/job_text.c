#include "formats/job_text.h"

#include "analysis/ranking.h"
#include "base/units.h"
#include "formats/claims_text.h"
#include "formats/matrix_table.h"
#include "formats/progress_text.h"
#include "formats/table.h"

#include <inttypes.h>
#include <math.h>

static const char *title_of(const json_t *run)
{
    return json_get_text_or(run, "title", json_get_text(run, "name"));
}

static bool is_done(const json_t *run)
{
    return json_text_is(run, "state", "done");
}

static void add_lines(struct text *out, const char *prefix, const json_t *lines)
{
    FOR_EACH_ITEM (line, i, lines)
        text_addf(out, "%s%s\n", prefix, json_string_value(line));
}

static void add_conditions(struct text *out, const json_t *runs)
{
    json_t *lines = json_array();
    json_t *runtimes = json_array();
    FOR_EACH_ITEM (run, i, runs) {
        const json_t *conditions = json_object_get(run, "conditions");
        const char *platform = json_get_text(run, "platform");
        json_add_note(lines, "Machine: %s%s%s%s, %s, %" PRId64 " cores, %s, Linux %s",
                      json_get_text(run, "machine"), platform ? " (" : "", platform ? platform : "",
                      platform ? ")" : "", json_get_text_or(conditions, "cpu", "unknown processor"),
                      json_get_integer(conditions, "cores"),
                      units_size(json_get_number(conditions, "memory_bytes")).text,
                      json_get_text_or(conditions, "kernel", "?"));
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
    add_lines(out, "", lines);
    if (json_array_size(runtimes)) {
        text_add(out, "Runtime: ");
        text_add_joined(out, runtimes, ", ");
        text_add(out, "\n");
    }
    json_decref(runtimes);
    json_decref(lines);
}

static bool has_random_access(const json_t *group)
{
    FOR_EACH_ITEM (run, i, group)
        if (json_text_is(json_object_get(run, "case"), "access", "random"))
            return true;
    return false;
}

static const char *headings_for(const json_t *run)
{
    const json_t *settings = json_object_get(run, "case");
    if (json_text_is(settings, "workload", "flow"))
        return "#|case|median|95% interval|memory growth|peak memory|samples";
    if (json_text_is(settings, "workload", "gzip"))
        return "#|case|median|95% interval|throughput|output|peak memory|samples";
    return "#|case|median|95% interval|throughput|peak memory|samples";
}

static void add_row(struct table *table, const json_t *run, int64_t rank, bool with_iops)
{
    const json_t *settings = json_object_get(run, "case");
    const json_t *time = json_object_get(run, "time_ns");
    if (is_done(run)) {
        table_addf(table, "%" PRId64, rank);
        table_add(table, title_of(run));
    } else {
        table_add(table, NULL);
        table_addf(table, "%s (%s)", title_of(run), json_get_text(run, "state"));
    }
    table_add_duration(table, json_get_number(time, "median"));
    table_add_interval(table, json_get_number(time, "ci_low"), json_get_number(time, "ci_high"));
    if (json_text_is(settings, "workload", "flow"))
        table_add_size(table, json_get_number(run, "rss_growth_bytes"));
    else
        table_add_rate(
            table, json_get_integer(run, "bytes") ? json_get_number(run, "bytes_per_second") : NAN);
    if (json_text_is(settings, "workload", "gzip"))
        table_add_size(table, json_get_number(run, "output_bytes"));
    table_add_size(table, json_get_number(run, "peak_rss_bytes"));
    table_addf(table, "%zu", json_array_size(json_object_get(run, "samples_ns")));
    double iops = json_get_number(run, "io_operations_per_second");
    if (with_iops && isnan(iops))
        table_add(table, NULL);
    else if (with_iops)
        table_addf(table, "%.0f", iops);
}

static void add_ratio(struct text *out, const json_t *row)
{
    const json_t *interval = json_object_get(row, "ratio_ci");
    if (json_is_array(interval))
        text_addf(out, " (%.2f to %.2f)", json_number_value(json_array_get(interval, 0)),
                  json_number_value(json_array_get(interval, 1)));
}

static void add_comparison(struct text *out, const json_t *fastest, const json_t *other,
                           const json_t *row)
{
    bool clear = json_text_is(row, "verdict", "slower");
    bool too_few = json_text_is(row, "verdict", "too_few_samples");
    if (clear || too_few)
        text_addf(out, "%s %s %.2f times faster than %s", title_of(fastest), clear ? "is" : "looks",
                  json_get_number(row, "ratio"), title_of(other));
    else
        text_addf(out, "no clear difference between %s and %s: ratio %.2f", title_of(fastest),
                  title_of(other), json_get_number(row, "ratio"));
    add_ratio(out, row);
    text_add(out, too_few ? ", but there are too few samples to be sure\n" : "\n");
    if (json_get_flag(row, "confounded") && (clear || too_few))
        text_addf(out, "  %s\n", json_get_text(row, "note"));
}

static void add_explanation(struct text *out, const json_t *job)
{
    const json_t *gap = json_object_get(job, "gap");
    if (!json_is_object(gap))
        return;
    if (isnan(json_get_number(gap, "ratio"))) {
        text_add(out, "\nThe two ends could not both be measured.\n");
    } else {
        text_addf(out, "\nThe other takes %.2f times as long as the base",
                  json_get_number(gap, "ratio"));
        add_ratio(out, gap);
        text_add(out, json_text_is(gap, "verdict", "no_clear_difference")
                          ? ", which is no clear difference.\n"
                      : json_text_is(gap, "verdict", "too_few_samples")
                          ? ", but there are too few samples to be sure.\n"
                      : json_get_flag(gap, "provisional") ? ", in separate jobs.\n"
                                                          : ".\n");
    }
    const json_t *reproduced = json_object_get(gap, "reproduced");
    if (json_is_false(reproduced))
        text_addf(out,
                  "The original runs had a ratio of %.2f, which their settings do not reproduce.\n",
                  json_get_number(gap, "original_ratio"));
    FOR_EACH_ITEM (entry, i, json_object_get(job, "explanation"))
        text_addf(out, "%zu. %s\n", i + 1, json_get_text(entry, "text"));
}

static void add_chosen(json_t *remarks, const json_t *run)
{
    struct text list = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(run, "chosen"), name, value) {
        text_addf(&list, " %s=", name);
        if (json_is_string(value))
            text_add(&list, json_string_value(value));
        else if (string_ends_with(name, "_size"))
            text_add(&list, units_size_exact(json_integer_value(value)).text);
        else
            text_add_json(&list, value, JSON_COMPACT);
    }
    if (list.length)
        json_add_note(remarks, "%s chose%s", title_of(run), text_get(&list));
    text_fini(&list);
}

static void add_latency(json_t *remarks, const json_t *run)
{
    struct text list = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(run, "latency_ns"), name, value)
        if (json_is_number(value))
            text_addf(&list, "%s%s %s", list.length ? ", " : "", name,
                      units_duration(json_number_value(value)).text);
    if (list.length)
        json_add_note(remarks, "Latency of %s: %s", title_of(run), text_get(&list));
    text_fini(&list);
}

/* A warning that several runs share is said once. */
static void add_warnings(json_t *remarks, const json_t *group)
{
    json_t *titles_by_warning = json_object();
    FOR_EACH_ITEM (run, i, group) {
        FOR_EACH_ITEM (warning, j, json_object_get(run, "warnings")) {
            const char *text = json_string_value(warning);
            if (!json_object_get(titles_by_warning, text))
                json_object_set_new(titles_by_warning, text, json_array());
            json_add_note(json_object_get(titles_by_warning, text), "%s", title_of(run));
        }
    }
    const char *warning;
    json_t *titles;
    json_object_foreach (titles_by_warning, warning, titles) {
        struct text list = {0};
        text_add_joined(&list, titles, "; ");
        json_add_note(remarks, "Warning for %s: %s", text_get(&list), warning);
        text_fini(&list);
    }
    json_decref(titles_by_warning);
}

static void add_group(struct text *out, const json_t *runs, const json_t *rows)
{
    json_t *group = json_array();
    FOR_EACH_ITEM (row, i, rows)
        json_array_append(group, json_array_get(runs, (size_t)json_get_integer(row, "position")));
    const json_t *fastest = json_array_get(group, 0);
    struct table table;
    text_addf(out, "\n%s\n", json_get_text_or(fastest, "work", ""));
    table_init(&table, "rlrrrrrr", headings_for(fastest));
    bool with_iops = has_random_access(group);
    if (with_iops)
        table_add_column(&table, "IOPS");
    FOR_EACH_ITEM (run, i, group)
        add_row(&table, run, json_get_integer(json_array_get(rows, i), "rank"), with_iops);
    table_finish(&table, out);

    struct text summary = {0};
    json_t *remarks = json_array();
    FOR_EACH_ITEM (run, i, group) {
        if (i && is_done(run))
            add_comparison(&summary, fastest, run, json_array_get(rows, i));
        add_chosen(remarks, run);
        add_latency(remarks, run);
        if (json_get_text(run, "error"))
            json_add_note(remarks, "%s (%s): %s", title_of(run), json_get_text(run, "state"),
                          json_get_text(run, "error"));
    }
    add_warnings(remarks, group);
    add_lines(&summary, "", remarks);
    if (summary.length)
        text_addf(out, "\n%s", text_get(&summary));
    json_decref(remarks);
    json_decref(group);
    text_fini(&summary);
}

static void add_runs(struct text *out, const json_t *runs, const json_t *ranking)
{
    add_conditions(out, runs);
    FOR_EACH_ITEM (group, i, ranking)
        add_group(out, runs, json_object_get(group, "rows"));
}

static void add_parts(struct text *out, const json_t *job)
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
    text_add(out, "\n");
    table_finish(&table, out);
    matrix_text(out, json_object_get(job, "matrix"));
}

void job_text(struct text *out, const json_t *job)
{
    const json_t *runs = json_object_get(job, "runs");
    const json_t *progress = json_object_get(job, "progress");
    const char *name = json_get_text(job, "name");
    text_addf(out, "Job %s%s%s: %s\n", json_get_text(job, "id"), name ? ", " : "", name ? name : "",
              json_get_text(job, "state"));
    if (!json_text_is(progress, "phase", "finished")) {
        progress_text(out, progress);
        text_addf(out, "\nFollow it with curl -N at /api/v1/jobs/%s/events?format=text\n",
                  json_get_text(job, "id"));
    }
    if (!json_array_size(runs) && json_get_text(job, "error"))
        text_addf(out, "%s\n", json_get_text(job, "error"));
    if (json_array_size(json_object_get(job, "parts")))
        add_parts(out, job);
    else
        add_runs(out, runs, json_object_get(job, "ranking"));
    add_explanation(out, job);
    if (json_array_size(runs))
        claims_text(out, json_object_get(job, "claims"));
    if (json_array_size(json_object_get(job, "notes")))
        text_add(out, "\n");
    add_lines(out, "Note: ", json_object_get(job, "notes"));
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
    json_t *runs = json_pack("[O]", run);
    text_addf(out, "Run %s of job %s, %s: %s\n", json_get_text(run, "id"),
              json_get_text(run, "job_id"), json_get_text(run, "name"),
              json_get_text(run, "state"));
    json_t *ranking = ranking_of(runs);
    add_runs(out, runs, ranking);
    json_decref(ranking);
    json_decref(runs);
    if (json_object_size(json_object_get(run, "counters")))
        add_counters(out, json_object_get(run, "counters"));
}
