#include "formats/matrix_table.h"

#include "analysis/differences.h"
#include "base/units.h"
#include "formats/csv.h"
#include "formats/markdown.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *mark_of(const json_t *cell)
{
    if (json_text_is(cell, "verdict", "no_clear_difference"))
        return "~";
    return json_text_is(cell, "verdict", "too_few_samples") || json_get_flag(cell, "provisional")
               ? "?"
               : " ";
}

static void add_cell(struct table *table, const json_t *cell, const json_t *matrix)
{
    double median = json_get_number(cell, "median");
    double ratio = json_get_number(cell, "ratio");
    struct short_text figure =
        json_text_is(matrix, "unit", "ns") ? units_duration(median) : units_size(median);
    if (isnan(median))
        table_add(table, json_text_is(cell, "state", "done") ? NULL : json_get_text(cell, "state"));
    else if (isnan(ratio))
        table_add(table, figure.text);
    else
        table_addf(table, "%s %5.2fx%s", figure.text, ratio, mark_of(cell));
}

static void add_table(struct text *out, const json_t *matrix, const char *work, bool markdown)
{
    const json_t *columns = json_object_get(matrix, "columns");
    char *alignments = xcalloc(json_array_size(columns) + 2, 1);
    memset(alignments, 'r', json_array_size(columns) + 1);
    *alignments = 'l';
    struct table table;
    table_init(&table, alignments, "case");
    FOR_EACH_ITEM (column, i, columns)
        table_add_column(&table, json_get_text(column, "name"));
    FOR_EACH_ITEM (row, i, json_object_get(matrix, "rows")) {
        if (!string_is(json_get_text_or(row, "work", ""), work))
            continue;
        if (json_get_text(row, "label"))
            table_addf(&table, "%s (%s)", json_get_text(row, "name"), json_get_text(row, "label"));
        else
            table_add(&table, json_get_text(row, "name"));
        FOR_EACH_ITEM (cell, j, json_object_get(row, "cells"))
            add_cell(&table, cell, matrix);
    }
    text_add(out, markdown ? "\n### " : "\n");
    (markdown ? markdown_add_text : text_add)(out, work);
    text_add(out, markdown ? "\n\n" : "\n");
    (markdown ? markdown_finish_table : table_finish)(&table, out);
    free(alignments);
}

static json_t *remarks_on(const json_t *columns)
{
    json_t *remarks = json_array();
    const char *base = json_get_text(json_array_get(columns, 0), "name");
    if (json_array_size(columns) > 1)
        json_add_note(remarks,
                      "Medians, and their ratio to %s. ~ no clear difference; ? too few samples or "
                      "earlier jobs to be sure.",
                      base);
    FOR_EACH_ITEM (column, i, columns) {
        struct text conditions = {0};
        differences_add_text(&conditions, json_object_get(column, "conditions"));
        if (json_get_integer(column, "shared_cases"))
            json_add_note(remarks, "%s: %.2f times %s, by geometric mean of %" PRId64 " cases%s%s",
                          json_get_text(column, "name"), json_get_number(column, "geomean_ratio"),
                          base, json_get_integer(column, "shared_cases"),
                          conditions.length ? "; differs in " : "", text_get(&conditions));
        text_fini(&conditions);
    }
    return remarks;
}

static void write_report(struct text *out, const json_t *matrix, bool markdown)
{
    json_t *works = json_array();
    FOR_EACH_ITEM (row, i, json_object_get(matrix, "rows"))
        json_add_note(works, "%s", json_get_text_or(row, "work", ""));
    FOR_EACH_ITEM (work, i, works)
        add_table(out, matrix, json_string_value(work), markdown);
    json_decref(works);
    json_t *remarks = remarks_on(json_object_get(matrix, "columns"));
    markdown_add_remarks(out, remarks, markdown);
    json_decref(remarks);
}

void matrix_text(struct text *out, const json_t *matrix)
{
    write_report(out, matrix, false);
}

void matrix_markdown(struct text *out, const json_t *matrix)
{
    write_report(out, matrix, true);
}

static json_t *flat_cell(const json_t *matrix, const json_t *row, size_t column)
{
    json_t *flat = json_copy(json_array_get(json_object_get(row, "cells"), column));
    const json_t *interval = json_object_get(flat, "ratio_ci");
    json_copy_member(flat, row, "name");
    json_copy_member(flat, matrix, "metric");
    json_copy_member(flat, matrix, "unit");
    json_set_text(
        flat, "column",
        json_get_text(json_array_get(json_object_get(matrix, "columns"), column), "name"));
    json_object_set(flat, "ratio_ci_low", json_array_get(interval, 0));
    json_object_set(flat, "ratio_ci_high", json_array_get(interval, 1));
    return flat;
}

void matrix_csv(struct text *out, const json_t *matrix)
{
    json_t *lines = json_array();
    FOR_EACH_ITEM (row, i, json_object_get(matrix, "rows"))
        FOR_EACH_ITEM (cell, j, json_object_get(row, "cells"))
            if (json_is_object(cell))
                json_array_append_new(lines, flat_cell(matrix, row, j));
    csv_write(out,
              "name column state metric unit median ratio ratio_ci_low ratio_ci_high verdict "
              "provisional run_id",
              lines);
    json_decref(lines);
}
