#include "formats/ranking_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char *title_of(const json_t *run)
{
    return json_get_text_or(run, "title", json_get_text(run, "name"));
}

static bool is_done(const json_t *run)
{
    return json_text_is(run, "state", "done");
}

static bool wants_iops(const json_t *group)
{
    FOR_EACH_ITEM (run, i, group)
        if (json_text_is(json_object_get(run, "case"), "access", "random") ||
            json_text_is(run, "source", "fio"))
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
    if (json_text_is(run, "source", "fio"))
        return "#|case|time per MiB|95% interval|throughput|peak memory|samples";
    return "#|case|median|95% interval|throughput|peak memory|samples";
}

static void add_row(struct table *table, const json_t *run, const json_t *settings, int64_t rank,
                    bool with_iops)
{
    const json_t *time = json_object_get(run, "time_ns");
    table_addf(table, rank ? "%" PRId64 : "-", rank);
    if (is_done(run))
        table_add(table, title_of(run));
    else
        table_addf(table, "%s (%s)", title_of(run), json_get_text(run, "state"));
    table_add_duration(table, json_get_number(time, "median"));
    table_add_interval(table, json_get_number(time, "ci_low"), json_get_number(time, "ci_high"));
    if (json_text_is(settings, "workload", "flow"))
        table_add_size(table, json_get_number(run, "rss_growth_bytes"));
    else
        table_add_rate(table, json_get_number(run, "bytes") == 0
                                  ? NAN
                                  : json_get_number(run, "bytes_per_second"));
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

struct short_text ranking_interval(const json_t *row)
{
    const json_t *interval = json_object_get(row, "ratio_ci");
    struct short_text shown = {""};
    if (json_is_array(interval))
        snprintf(shown.text, sizeof shown.text, " (%.2f to %.2f)",
                 json_number_value(json_array_get(interval, 0)),
                 json_number_value(json_array_get(interval, 1)));
    return shown;
}

static void add_comparison(struct report report, const json_t *fastest, const json_t *other,
                           const json_t *row)
{
    bool clear = json_text_is(row, "verdict", "slower");
    bool too_few = json_text_is(row, "verdict", "too_few_samples");
    if (!isfinite(json_get_number(row, "ratio")))
        report_line(report, "%s took no measurable time, so it has no ratio to %s",
                    title_of(fastest), title_of(other));
    else if (clear || too_few)
        report_line(report, "%s %s %.2f times faster than %s%s%s", title_of(fastest),
                    clear ? "is" : "looks", json_get_number(row, "ratio"), title_of(other),
                    ranking_interval(row).text,
                    too_few ? ", but there are too few samples to be sure" : "");
    else
        report_line(report, "no clear difference between %s and %s: ratio %.2f%s",
                    title_of(fastest), title_of(other), json_get_number(row, "ratio"),
                    ranking_interval(row).text);
    if (json_get_flag(row, "confounded") && (clear || too_few))
        report_line(report, "  %s", json_get_text(row, "note"));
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

static void add_group(struct report report, const char *heading, const json_t *runs,
                      const json_t *rows)
{
    json_t *group = json_array();
    FOR_EACH_ITEM (row, i, rows)
        json_array_append(group, json_array_get(runs, (size_t)json_get_integer(row, "position")));
    const json_t *fastest = json_array_get(group, 0);

    struct table table;
    report_heading(report, 2, heading);
    table_init(&table, "rlrrrrrrr", headings_for(fastest));
    bool with_iops = wants_iops(group);
    if (with_iops)
        table_add_column(&table, "IOPS");
    FOR_EACH_ITEM (run, i, group)
        add_row(&table, run, json_object_get(fastest, "case"),
                json_get_integer(json_array_get(rows, i), "rank"), with_iops);
    report_table(report, &table);

    json_t *remarks = json_array();
    FOR_EACH_ITEM (run, i, group) {
        add_chosen(remarks, run);
        add_latency(remarks, run);
        if (json_get_text(run, "error"))
            json_add_note(remarks, "%s (%s): %s", title_of(run), json_get_text(run, "state"),
                          json_get_text(run, "error"));
    }
    add_warnings(remarks, group);
    if (json_array_size(remarks) || json_get_text(json_array_get(rows, 1), "verdict"))
        report_gap(report);
    FOR_EACH_ITEM (row, i, rows)
        if (json_get_text(row, "verdict"))
            add_comparison(report, fastest, json_array_get(group, i), row);
    report_lines(report, "", remarks);
    json_decref(remarks);
    json_decref(group);
}

void ranking_text(struct report report, const json_t *runs, const json_t *ranking)
{
    /* Another tool's benchmarks mostly each do their own work, and read best as one list. */
    const char *source = json_get_text(json_array_get(runs, 0), "source");
    json_t *unranked = json_array();
    FOR_EACH_ITEM (group, i, ranking) {
        const json_t *rows = json_object_get(group, "rows");
        if (source && json_array_size(rows) == 1)
            json_array_append_new(unranked,
                                  json_pack("{s:O}", "position",
                                            json_object_get(json_array_get(rows, 0), "position")));
        else
            add_group(report, json_get_text(group, "work"), runs, rows);
    }
    if (json_array_size(unranked))
        add_group(report, source, runs, unranked);
    json_decref(unranked);
}
