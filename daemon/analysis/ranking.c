#include "analysis/ranking.h"

#include "analysis/contrast.h"
#include "analysis/differences.h"

#include <math.h>
#include <stdlib.h>

static const json_t *run_of(const json_t *runs, const json_t *row)
{
    return json_array_get(runs, (size_t)json_get_integer(row, "position"));
}

static double sort_key(const json_t *run)
{
    return json_text_is(run, "state", "done")
               ? json_get_number(json_object_get(run, "time_ns"), "median")
               : INFINITY;
}

/* Until the rows are judged, their "rank" is the time. */
static int by_time(const json_t *a, const json_t *b)
{
    double first = fmin(json_get_number(a, "rank"), INFINITY);
    double second = fmin(json_get_number(b, "rank"), INFINITY);
    return first != second
               ? (first > second) - (first < second)
               : (int)(json_get_integer(a, "position") - json_get_integer(b, "position"));
}

static json_t *rows_by_work(const json_t *runs)
{
    json_t *groups = json_object();
    FOR_EACH_ITEM (run, i, runs) {
        /* The runs of a parent's children were not interleaved, so each child has its own. */
        char *work = xasprintf("%s %s", json_get_text_or(run, "job_id", ""),
                               json_get_text_or(run, "work", ""));
        if (!json_object_get(groups, work))
            json_object_set_new(groups, work, json_array());
        json_t *rows = json_object_get(groups, work);
        free(work);
        json_array_append_new(rows, json_pack("{s:O?, s:I, s:o}", "run_id",
                                              json_object_get(run, "id"), "position", (json_int_t)i,
                                              "rank", json_figure(sort_key(run))));
    }
    return groups;
}

static const char *verdict_among(const struct old_contrast *contrast, size_t pairs)
{
    return contrast_verdict(contrast, contrast->p_value * (double)pairs, pairs);
}

static void judge_rows(const json_t *runs, json_t *rows)
{
    size_t done = 0;
    FOR_EACH_ITEM (row, i, rows)
        done += isfinite(sort_key(run_of(runs, row)));
    /* Sorting has looked at every pair, so the chance of a false verdict is shared among them all.
     */
    size_t pairs = done * (done - 1) / 2;
    const json_t *fastest = run_of(runs, json_array_get(rows, 0));
    size_t leader = 0; /* of the cases that share the present rank */
    for (size_t i = 0; i < done; i++) {
        json_t *row = json_array_get(rows, i);
        const json_t *run = run_of(runs, row);
        if (i) {
            struct old_contrast contrast = contrast_measure(fastest, run, "time");
            contrast_describe(row, &contrast, verdict_among(&contrast, pairs));
            differences_describe(row, fastest, run);
            if (leader)
                contrast =
                    contrast_measure(run_of(runs, json_array_get(rows, leader)), run, "time");
            if (string_is(verdict_among(&contrast, pairs), "slower") ||
                (pairs > 1 && contrast_stands_out(&contrast, pairs)))
                leader = i;
        }
        json_set_integer(row, "rank", (int64_t)leader + 1);
    }
}

json_t *ranking_of(const json_t *runs)
{
    json_t *ranking = json_array();
    json_t *groups = rows_by_work(runs);
    const char *work;
    json_t *rows;
    json_object_foreach (groups, work, rows) {
        json_sort(rows, by_time);
        judge_rows(runs, rows);
        const json_t *first = run_of(runs, json_array_get(rows, 0));
        json_array_append_new(ranking, json_pack("{s:s, s:s?, s:O}", "work",
                                                 json_get_text_or(first, "work", ""), "machine",
                                                 json_get_text(first, "machine"), "rows", rows));
    }
    json_decref(groups);
    return ranking;
}
