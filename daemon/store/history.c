#include "store/history.h"

#include "analysis/differences.h"
#include "stats/change_points.h"
#include "stats/metric.h"
#include "store/blocks.h"
#include "store/changes.h"
#include "store/db.h"
#include "store/runs.h"
#include "store/series.h"

#include <stdlib.h>

enum {
    /* Steps are sought among the latest points only, so that a job costs the same in any history.
     * Those near the window's start were settled long ago, and are left as they are. */
    WINDOW = 1000,
    SETTLED = 100,
    /* A step that is found again within so many points is the same one. */
    LEEWAY = 3,
    /* Machines wander slowly, and a short history would miss how far. */
    JOBS_BEFORE = 200,
    JOBS_AFTER = 100,
};

static json_t *for_metric(const char *series_id, const char *metric)
{
    json_t *parameters = db_with_id(series_id);
    json_set_text(parameters, "metric", metric);
    return parameters;
}

/* Runs of one job share its conditions, so they count as one observation. */
static json_t *one_per_job(json_t *points)
{
    json_t *kept = json_array();
    json_t *seen = json_object();
    FOR_EACH_ITEM (point, i, points) {
        const char *job = json_get_text_or(point, "job", "");
        if (!json_object_get(seen, job))
            json_array_append(kept, point);
        json_object_set_new(seen, job, json_true());
    }
    json_decref(seen);
    json_decref(points);
    return kept;
}

#define OBSERVATIONS                                                                               \
    "SELECT seq, id AS run_id, started_at, CAST(job_seq AS TEXT) AS job, " METRIC_VALUE            \
    " AS value"                                                                                    \
    " FROM runs WHERE " OF_SERIES " AND usable AND value IS NOT NULL"

static json_t *values_of(const json_t *points)
{
    json_t *values = json_array();
    FOR_EACH_ITEM (point, i, points)
        json_array_append(values, json_object_get(point, "value"));
    return values;
}

json_t *history_around(void *db, const json_t *run, const json_t *counterpart, const char *metric)
{
#define OTHER_JOBS " AND job_seq NOT IN (SELECT seq FROM jobs WHERE id IN (:own_job, :other_job))"
#define RUN_TIME "(SELECT started_at FROM runs WHERE id = :run)"
    json_t *parameters = for_metric(json_get_text(run, "series_id"), metric);
    json_set_text(parameters, "run", json_get_text(run, "id"));
    json_set_text(parameters, "own_job", json_get_text(run, "job_id"));
    json_set_text(parameters, "other_job", json_get_text(counterpart, "job_id"));
    json_set_integer(parameters, "before", JOBS_BEFORE);
    json_set_integer(parameters, "after", JOBS_AFTER);
    json_t *points = one_per_job(db_rows(
        db,
        "SELECT * FROM (" OBSERVATIONS OTHER_JOBS " AND started_at <= " RUN_TIME
        " ORDER BY started_at DESC LIMIT :before) UNION ALL SELECT * FROM (" OBSERVATIONS OTHER_JOBS
        " AND started_at > " RUN_TIME " ORDER BY started_at LIMIT :after) ORDER BY started_at, seq",
        parameters));
    json_t *values = values_of(points);
    json_decref(points);
    return values;
}

static json_t *changes_between(struct db *db, const json_t *points, size_t before, size_t after)
{
    json_t *first = runs_find(db, json_get_text(json_array_get(points, before), "run_id"));
    json_t *second = runs_find(db, json_get_text(json_array_get(points, after), "run_id"));
    json_t *changed = differences_in_conditions(first, second);
    json_decref(first);
    json_decref(second);
    return changed;
}

static json_t *describe_step(struct db *db, const json_t *points, struct change_point step)
{
    /* Noise may put a step a point or two off the moment of its cause. Levels are long enough. */
    json_t *conditions = changes_between(db, points, step.index - 1, step.index);
    if (!json_object_size(conditions))
        json_object_update_new(conditions,
                               changes_between(db, points, step.index - 3, step.index + 2));
    const json_t *point = json_array_get(points, step.index);
    size_t last = json_array_size(points) - 1;
    const json_t *earliest = json_array_get(points, step.index - LEEWAY);
    const json_t *latest =
        json_array_get(points, step.index + LEEWAY < last ? step.index + LEEWAY : last);
    return json_pack("{s:s, s:O, s:o, s:o, s:O, s:O}", "run_id", json_get_text(point, "run_id"),
                     "happened_at", json_object_get(point, "started_at"), "ratio",
                     json_figure(step.ratio), "conditions", conditions, "earliest",
                     json_object_get(earliest, "started_at"), "latest",
                     json_object_get(latest, "started_at"));
}

/* Gives the time from which the steps are complete. */
static json_t *find_steps(struct db *db, const char *series_id, const char *metric, int64_t *since)
{
    json_t *parameters = for_metric(series_id, metric);
    json_set_integer(parameters, "window", WINDOW);
    json_t *points =
        db_rows(db,
                "SELECT * FROM (" OBSERVATIONS " ORDER BY started_at DESC, seq DESC LIMIT :window)"
                " ORDER BY started_at, seq",
                parameters);
    *since = json_array_size(points) < WINDOW
                 ? INT64_MIN
                 : json_get_integer(json_array_get(points, SETTLED), "started_at");
    points = one_per_job(points);
    json_t *values = values_of(points);
    struct samples history = samples_from_json(values);
    struct change_points found = stats_find_change_points(history);

    json_t *steps = json_array();
    for (size_t i = 0; i < found.count; i++)
        if (json_get_integer(json_array_get(points, found.points[i].index), "started_at") >= *since)
            json_array_append_new(steps, describe_step(db, points, found.points[i]));
    free(found.points);
    free(history.values);
    json_decref(values);
    json_decref(points);
    return steps;
}

void history_refresh(struct db *db, const json_t *series_ids)
{
    FOR_EACH_ITEM (id, i, series_ids) {
        int64_t since;
        json_t *steps = find_steps(db, json_string_value(id), "time", &since);
        changes_replace(db, json_string_value(id), since, steps);
        json_decref(steps);
        blocks_extend(db, json_string_value(id));
    }
}

json_t *history_series_of(struct db *db, const char *job_or_run_id)
{
    return db_values(db,
                     "SELECT id FROM series WHERE seq IN ("
                     " SELECT series_seq FROM runs WHERE usable AND id = :id UNION"
                     " SELECT series_seq FROM runs WHERE usable"
                     "  AND job_seq IN (SELECT seq FROM families WHERE id = :id))",
                     db_with_id(job_or_run_id));
}

void history_follow_job(struct db *db, const char *job_id)
{
    json_t *series = history_series_of(db, job_id);
    history_refresh(db, series);
    json_decref(series);
}

/* Only the steps in time are stored; those in another metric are worked out when asked for. */
static json_t *change_points_of(struct db *db, const char *series_id, const char *metric)
{
    if (string_is(metric, "time"))
        return changes_of_series(db, series_id);
    int64_t since;
    json_t *steps = find_steps(db, series_id, metric, &since);
    FOR_EACH_ITEM (step, i, steps) {
        json_object_set_new(step, "time", json_time(json_get_integer(step, "happened_at")));
        json_object_del(step, "happened_at");
        json_object_del(step, "earliest");
        json_object_del(step, "latest");
    }
    return steps;
}

json_t *history_find(struct db *db, const char *series_id, const struct points_request *request)
{
    json_t *series = series_find(db, series_id);
    if (!series)
        return NULL;
    json_set_text(series, "metric", request->metric);
    json_set_text(series, "unit", metric_unit(request->metric));
    json_set_integer(series, "runs_left_out",
                     db_integer(db, "SELECT count(*) FROM runs WHERE " OF_SERIES " AND NOT usable",
                                db_with_id(series_id)));
    points_add(db, series, request);
    json_object_set_new(series, "change_points", change_points_of(db, series_id, request->metric));
    return series;
}
