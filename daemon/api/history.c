/* What has been measured so far: /runs, /series, /changes, /baselines and /metrics. */
#include "hub/history.h"
#include "api/routes.h"
#include "base/units.h"
#include "formats/job_text.h"
#include "formats/list_text.h"
#include "formats/prometheus.h"
#include "store/baselines.h"
#include "store/changes.h"
#include "store/gauges.h"
#include "store/runs.h"

#include <string.h>

enum {
    MIN_POINTS = 4,
    DEFAULT_POINTS = 1000,
    MAX_POINTS = 100000,
    MAX_BASELINE_NAME = 200,
    /* So many machines and series have gauges of their own, since each costs the monitor memory. */
    MAX_GAUGES = 1000,
};

int api_list_runs(struct call *call)
{
    return 1U << call->format & FORMATS_USUAL ? call_list(call, &runs_source, runs_text)
                                              : api_download_runs(call);
}

int api_show_run(struct call *call)
{
    return CALL_SHOW(call, &run_type, runs_find, run_text);
}

static int delete_runs(struct call *call, struct strings ids)
{
    struct db *db = store_write(call->service->store, call->arena);
    history_delete_runs(db, ids);
    call->reply.status = 204;
    return store_end(db, &call->error);
}

int api_delete_run(struct call *call)
{
    return delete_runs(call, (struct strings){.items = (const char *[]){call->id}, .count = 1});
}

int api_delete_runs(struct call *call)
{
    struct map body;
    if (call_read_map(call, "ids", &body))
        return -1;
    struct values given = value_list(map_get(body, "ids"));
    struct strings ids = {0};
    FOR_EACH (id, given)
        if (id->kind == VALUE_TEXT)
            LIST_ADD(call->arena, &ids, id->text);
    if (!ids.count || ids.count != given.count)
        return error_at(&call->error, ERROR_INVALID, "ids", "ids must list the ids of runs.");
    return delete_runs(call, ids);
}

int api_list_series(struct call *call)
{
    return call_list(call, &series_source, series_list_text);
}

int api_show_series(struct call *call)
{
    struct point_range range = {call->id, call_read_metric(call), 0, INT64_MAX};
    const char *points = call_parameter(call, "points");
    int64_t max = DEFAULT_POINTS;
    if (points && (units_parse_integer(points, &max) || max < MIN_POINTS || max > MAX_POINTS))
        return error_at(&call->error, ERROR_MALFORMED, "points",
                        "points must be a whole number from %d to %d.", MIN_POINTS, MAX_POINTS);
    if (!range.metric || call_read_time(call, "from", &range.from_ms) ||
        call_read_time(call, "to", &range.to_ms))
        return -1;
    struct db *db = store_read(call->service->store, call->arena);
    const struct series_history *history = history_read(db, range, max);
    return store_end(db, &call->error)
               ? -1
               : call_reply(call, &series_history_type, history, series_text);
}

int api_list_changes(struct call *call)
{
    return call_list(call, &changes_source, changes_text);
}

int api_show_change(struct call *call)
{
    return CALL_SHOW(call, &change_type, changes_find, NULL);
}

int api_acknowledge_change(struct call *call)
{
    struct db *db = store_write(call->service->store, call->arena);
    changes_acknowledge(db, call->id);
    const struct change *change = changes_find(db, call->id);
    return store_end(db, &call->error) ? -1 : call_reply(call, &change_type, change, NULL);
}

int api_list_baselines(struct call *call)
{
    return call_list(call, &baselines_source, baselines_text);
}

int api_show_baseline(struct call *call)
{
    return CALL_SHOW(call, &baseline_type, baselines_find, NULL);
}

int api_delete_baseline(struct call *call)
{
    return call_delete(call, baselines_delete);
}

int api_pin_baseline(struct call *call)
{
    if (strlen(call->id) > MAX_BASELINE_NAME)
        return error_set(&call->error, ERROR_INVALID, "A baseline's name has at most %d bytes.",
                         MAX_BASELINE_NAME);
    struct map body;
    if (call_read_map(call, NULL, &body))
        return -1;
    const char *job_id = map_get_text(body, "job");
    if (!job_id || body.count != 1)
        return error_at(&call->error, ERROR_INVALID, "job", "The body must be {\"job\": ID}.");
    struct db *db = store_write(call->service->store, call->arena);
    history_pin_baseline(db, call->id, job_id);
    const struct baseline *pinned = baselines_find(db, call->id);
    return store_end(db, &call->error) ? -1 : call_reply(call, &baseline_type, pinned, NULL);
}

int api_show_metrics(struct call *call)
{
    struct db *db = store_read(call->service->store, call->arena);
    struct gauges gauges = gauges_read(db, MAX_GAUGES);
    if (store_end(db, &call->error))
        return -1;
    prometheus_write(call_begin_reply(call), &gauges);
    call->reply.content_type = PROMETHEUS_TYPE;
    return 0;
}
