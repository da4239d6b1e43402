#include "formats/matrix_table.h"

#include "analysis/differences.h"
#include "base/units.h"
#include "formats/table.h"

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

static void add_table(struct text *out, const json_t *matrix, const char *work)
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
        table_add(&table, json_get_text_or(row, "title", json_get_text(row, "name")));
        FOR_EACH_ITEM (cell, j, json_object_get(row, "cells"))
            add_cell(&table, cell, matrix);
    }
    text_addf(out, "\n%s\n", work);
    table_finish(&table, out);
    free(alignments);
}

static void add_summary(struct text *out, const json_t *column, const char *base)
{
    if (!json_get_integer(column, "shared_cases"))
        return;
    text_addf(out, "%s: %.2f times %s, by geometric mean of %" PRId64 " cases",
              json_get_text(column, "name"), json_get_number(column, "geomean_ratio"), base,
              json_get_integer(column, "shared_cases"));
    struct text conditions = {0};
    differences_add_text(&conditions, json_object_get(column, "conditions"));
    text_addf(out, "%s%s\n", conditions.length ? "; differs in " : "", text_get(&conditions));
    text_fini(&conditions);
}

void matrix_text(struct text *out, const json_t *matrix)
{
    const json_t *columns = json_object_get(matrix, "columns");
    json_t *works = json_array();
    FOR_EACH_ITEM (row, i, json_object_get(matrix, "rows"))
        json_add_note(works, "%s", json_get_text_or(row, "work", ""));
    FOR_EACH_ITEM (work, i, works)
        add_table(out, matrix, json_string_value(work));
    json_decref(works);
    if (json_array_size(columns) < 2)
        return;
    const char *base = json_get_text(json_array_get(columns, 0), "name");
    text_addf(out,
              "\nMedians, and their ratio to %s. ~ no clear difference; ? too few samples or "
              "earlier jobs to be sure.\n",
              base);
    FOR_EACH_ITEM (column, i, columns)
        add_summary(out, column, base);
}
