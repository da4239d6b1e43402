#include "formats/comparison_table.h"

#include "formats/csv.h"
#include "formats/markdown.h"
#include "formats/table.h"
#include "stats/metric.h"

#include <math.h>

static void add_name(struct table *table, const json_t *row)
{
    const json_t *base = json_object_get(row, "base");
    const json_t *other = json_object_get(row, "other");
    struct text name = {0};
    text_add(&name, json_get_text(row, "name"));
    if (json_get_text(base, "label"))
        text_addf(&name, " (%s)", json_get_text(base, "label"));
    if (!json_text_is(base, "machine", json_get_text(other, "machine")))
        text_addf(&name, " [%s, %s]", json_get_text(base, "machine"),
                  json_get_text(other, "machine"));
    table_add(table, text_get(&name));
    text_fini(&name);
}

static void add_row(struct table *table, const json_t *row, const char *metric)
{
    void (*add_median)(struct table *, double) =
        string_is(metric_unit(metric), "ns") ? table_add_duration : table_add_size;
    const json_t *base = json_object_get(row, "base");
    const json_t *other = json_object_get(row, "other");
    add_name(table, row);
    add_median(table, json_get_number(base, "median"));
    add_median(table, json_get_number(other, "median"));
    table_add_ratio(table, json_get_number(row, "ratio"), json_object_get(row, "ratio_ci"));
    if (isnan(json_get_number(row, "p_value")))
        table_add(table, NULL);
    else
        table_addf(table, "%.2g", json_get_number(row, "p_value"));
    table_addf(table, "%.0f, %.0f", json_get_number(base, "samples"),
               json_get_number(other, "samples"));
    table_add_verdict(table, json_get_text(row, "verdict"),
                      json_get_flag(row, "provisional") ? " (provisional)" : "");
    table_add(table, json_get_text(row, "note"));
}

static json_t *remarks_on(const json_t *comparison)
{
    json_t *remarks = json_array();
    const json_t *rows = json_object_get(comparison, "rows");
    double geomean = json_get_number(comparison, "geomean_ratio");
    json_add_note(remarks,
                  "Metric: %s. A ratio is the other's median over the base's, and less is better.",
                  json_get_text(comparison, "metric"));
    if (!json_array_size(rows))
        json_add_note(remarks, "No case matched.");
    else if (!isnan(geomean))
        json_add_note(remarks, "Geometric mean over the shared cases: %.2f", geomean);
    FOR_EACH_ITEM (row, i, rows)
        if (json_get_flag(row, "provisional"))
            json_add_note(
                remarks,
                "Provisional: the runs come from different jobs, with too little history to "
                "rule out drift. Repeat each in five more jobs, or run both in one.");
    FOR_EACH_ITEM (name, i, json_object_get(comparison, "only_in_base"))
        json_add_note(remarks, "Only in the base: %s", json_string_value(name));
    FOR_EACH_ITEM (name, i, json_object_get(comparison, "only_in_other"))
        json_add_note(remarks, "Only in the other: %s", json_string_value(name));
    FOR_EACH_ITEM (run, i, json_object_get(comparison, "not_done"))
        json_add_note(remarks, "In the %s, %s is %s", json_get_text(run, "side"),
                      json_get_text(run, "name"), json_get_text(run, "state"));
    const json_t *gate = json_object_get(comparison, "gate");
    if (json_get_flag(gate, "passed"))
        json_add_note(remarks, "Gate passed.");
    FOR_EACH_ITEM (failure, i, json_object_get(gate, "failures"))
        json_add_note(remarks, "Gate failed: %s", json_string_value(failure));
    return remarks;
}

static void write_report(struct text *out, const json_t *comparison, bool markdown)
{
    struct table table;
    table_init(&table, "lrrrrrll",
               "case|base|other|ratio (95% interval)|p|samples|verdict|differences");
    FOR_EACH_ITEM (row, i, json_object_get(comparison, "rows"))
        add_row(&table, row, json_get_text(comparison, "metric"));
    (markdown ? markdown_finish_table : table_finish)(&table, out);

    json_t *remarks = remarks_on(comparison);
    markdown_add_remarks(out, remarks, markdown);
    json_decref(remarks);
}

void comparison_text(struct text *out, const json_t *comparison)
{
    write_report(out, comparison, false);
}

void comparison_markdown(struct text *out, const json_t *comparison)
{
    write_report(out, comparison, true);
}

static json_t *flat_row(const json_t *row, const char *metric)
{
    const json_t *base = json_object_get(row, "base");
    const json_t *other = json_object_get(row, "other");
    const json_t *interval = json_object_get(row, "ratio_ci");
    json_t *flat = json_copy((json_t *)row);
    json_object_update_new(
        flat,
        json_pack("{s:s, s:s, s:O?, s:O?, s:O?, s:O?, s:O?, s:O?, s:O?, s:O?, s:O?}", "metric",
                  metric, "unit", metric_unit(metric), "label", json_object_get(base, "label"),
                  "base_machine", json_object_get(base, "machine"), "other_machine",
                  json_object_get(other, "machine"), "base_median", json_object_get(base, "median"),
                  "other_median", json_object_get(other, "median"), "base_samples",
                  json_object_get(base, "samples"), "other_samples",
                  json_object_get(other, "samples"), "ratio_ci_low", json_array_get(interval, 0),
                  "ratio_ci_high", json_array_get(interval, 1)));
    return flat;
}

void comparison_csv(struct text *out, const json_t *comparison)
{
    static const char *const sides[] = {"only_in_base", "only_in_other"};
    json_t *rows = json_array();
    FOR_EACH_ITEM (row, i, json_object_get(comparison, "rows"))
        json_array_append_new(rows, flat_row(row, json_get_text(comparison, "metric")));
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        FOR_EACH_ITEM (name, i, json_object_get(comparison, sides[side]))
            json_array_append_new(rows,
                                  json_pack("{s:O, s:s}", "name", name, "verdict", sides[side]));
    csv_write(
        out,
        "name label base_machine other_machine metric unit base_median other_median base_samples "
        "other_samples ratio ratio_ci_low ratio_ci_high p_value verdict provisional differences "
        "condition_differences confounded",
        rows);
    json_decref(rows);
}
