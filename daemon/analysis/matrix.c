#include "analysis/matrix.h"

#include "analysis/differences.h"
#include "stats/metric.h"

#include <math.h>
#include <stdlib.h>

/* One case may run several times in a job, so a row is the n-th run of a name. */
static json_t *lay_out(const json_t *columns)
{
    json_t *grid = json_object();
    FOR_EACH_ITEM (column, c, columns) {
        json_t *seen = json_object();
        FOR_EACH_ITEM (run, i, json_object_get(column, "runs")) {
            const char *name = json_get_text_or(run, "name", "");
            json_set_integer(seen, name, json_get_integer(seen, name) + 1);
            char *key = xasprintf("%d %s", (int)json_get_integer(seen, name), name);
            if (!json_object_get(grid, key))
                json_object_set_new(grid, key, json_array());
            json_t *line = json_object_get(grid, key);
            while (json_array_size(line) < json_array_size(columns))
                json_array_append_new(line, json_null());
            json_array_set(line, c, run);
            free(key);
        }
        json_decref(seen);
    }
    return grid;
}

static json_t *cell_of(const json_t *run, const char *metric)
{
    json_t *cell = json_pack("{s:s?}", "run_id", json_get_text(run, "id"));
    json_copy_member(cell, run, "job_id");
    json_copy_member(cell, run, "state");
    json_set_figure(cell, "median",
                    json_text_is(run, "state", "done") ? metric_median(run, metric) : NAN);
    return cell;
}

/* Adds to `pairs` each [base, other, cell, column] that can be judged. */
static json_t *row_of(const json_t *line, const json_t *headings, const char *metric, json_t *pairs)
{
    json_t *row = json_object();
    json_t *cells = json_array();
    json_t *base = json_array_get(line, 0);
    FOR_EACH_ITEM (run, c, line) {
        json_t *cell = json_is_object(run) ? cell_of(run, metric) : json_null();
        json_array_append_new(cells, cell);
        if (json_is_object(run) && !json_object_size(row)) {
            json_copy_member(row, run, "name");
            json_copy_member(row, run, "label");
            json_copy_member(row, run, "work");
        }
        if (c && json_text_is(base, "state", "done") && json_text_is(run, "state", "done"))
            json_array_append_new(
                pairs, json_pack("[O, O, O, O]", base, run, cell, json_array_get(headings, c)));
    }
    json_object_set_new(row, "cells", cells);
    return row;
}

static void take_verdict(const json_t *pair, const json_t *judged)
{
    static const char *const members[] = {"ratio", "ratio_ci", "verdict", "provisional"};
    json_t *column = json_array_get(pair, 3);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_copy_member(json_array_get(pair, 2), judged, members[i]);
    json_object_update_missing_new(
        json_object_get(column, "conditions"),
        differences_in_conditions(json_array_get(pair, 0), json_array_get(pair, 1)));
    double ratio = json_get_number(judged, "ratio");
    if (!(ratio > 0))
        return;
    int64_t count = json_get_integer(column, "shared_cases");
    double sum = count ? log(json_get_number(column, "geomean_ratio")) * (double)count : 0;
    json_set_integer(column, "shared_cases", count + 1);
    json_set_figure(column, "geomean_ratio", exp((sum + log(ratio)) / (double)(count + 1)));
}

json_t *matrix_of(const json_t *columns, const char *metric, struct history_source history)
{
    json_t *headings = json_array();
    FOR_EACH_ITEM (column, c, columns)
        json_array_append_new(headings, json_pack("{s:s?, s:n, s:i, s:{}}", "name",
                                                  json_get_text(column, "name"), "geomean_ratio",
                                                  "shared_cases", 0, "conditions"));
    json_t *grid = lay_out(columns);
    json_t *rows = json_array();
    json_t *pairs = json_array();
    const char *key;
    json_t *line;
    json_object_foreach (grid, key, line)
        json_array_append_new(rows, row_of(line, headings, metric, pairs));

    json_t *matching = json_pack("{s:o}", "pairs", pairs);
    json_t *comparison = comparison_of(matching, metric, history);
    FOR_EACH_ITEM (pair, i, pairs)
        take_verdict(pair, json_array_get(json_object_get(comparison, "rows"), i));
    json_decref(comparison);
    json_decref(matching);
    json_decref(grid);
    return json_pack("{s:s, s:s, s:o, s:o}", "metric", metric, "unit", metric_unit(metric),
                     "columns", headings, "rows", rows);
}
