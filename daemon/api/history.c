/* What has been measured so far: /runs, /series, /changes, /baselines and /metrics. */
#include "hub/history.h"
#include "api/routes.h"
#include "formats/formats.h"

#include <string.h>

enum {
    MIN_POINTS = 4,
    DEFAULT_POINTS = 1000,
    MAX_POINTS = 100000,
    MAX_BASELINE_NAME = 200,
    /* So many machines and series have gauges of their own, since each costs the monitor memory. */
    MAX_GAUGES = 1000,
};

int api_show_run(struct call *call)
{
    return call_show(call, runs_find(call_begin_read(call), call->id));
}

void api_remove_run(struct db *db, const char *id)
{
    history_delete_runs(db, (struct strings){.items = &id, .count = 1});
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
    history_delete_runs(call_begin_write(call), ids);
    call->reply.status = 204;
    return call_commit(call);
}

int api_show_series(struct call *call)
{
    const struct metric *metric = call_read_metric(call);
    struct timestamp from = {.unix_ms = 0};
    struct timestamp to = {.unix_ms = INT64_MAX};
    const char *points = call_parameter(call, "points");
    int64_t max = DEFAULT_POINTS;
    if (points && (units_parse_integer(points, &max) || max < MIN_POINTS || max > MAX_POINTS))
        return error_at(&call->error, ERROR_MALFORMED, "points",
                        "points must be a whole number from %d to %d.", MIN_POINTS, MAX_POINTS);
    if (!metric || call_read_time(call, "from", &from) || call_read_time(call, "to", &to))
        return -1;
    struct point_range range = {call->id, call_parameter(call, "metric") ? metric : NULL,
                                from.unix_ms, to.unix_ms};
    return call_show(call, history_read(call_begin_read(call), range, max));
}

int api_list_changes(struct call *call)
{
    const char *asked = call_parameter(call, "metric");
    if (asked && !string_is(asked, "all")) {
        /* The store knows each metric by one name only. */
        struct strings names = {0};
        for (char *rest = arena_strdup(call->arena, asked); rest;) {
            const struct metric *metric = metric_parse(call->arena, strsep(&rest, ","), "metric",
                                                       ERROR_MALFORMED, &call->error);
            if (!metric)
                return -1;
            LIST_ADD(call->arena, &names, metric->name);
        }
        struct http_request *request = ARENA_NEW(call->lasting_arena, struct http_request, 1);
        *request = *call->request;
        request->parameters = (struct map){0};
        FOR_EACH (given, call->request->parameters)
            LIST_ADD(call->lasting_arena, &request->parameters, *given);
        map_set(call->lasting_arena, &request->parameters, "metric",
                value_of_text(strings_join(call->lasting_arena, names, ",")));
        call->request = request;
    }
    return call_list(call);
}

int api_show_change(struct call *call)
{
    return call_show(call, changes_find(call_begin_read(call), call->id));
}

int api_acknowledge_change(struct call *call)
{
    changes_acknowledge(call_begin_write(call), call->id);
    return call_show(call, changes_find(call->db, call->id));
}

int api_reopen_change(struct call *call)
{
    changes_reopen(call_begin_write(call), call->id);
    return call_show(call, changes_find(call->db, call->id));
}

int api_show_baseline(struct call *call)
{
    return call_show(call, baselines_find(call_begin_read(call),
                                          call_filled_parameter(call, "project"), call->id));
}

int api_pin_baseline(struct call *call)
{
    if (utf8_count_characters(call->id) > MAX_BASELINE_NAME || string_has_control(call->id) ||
        !call->id[string_count_spaces(call->id)])
        return error_set(&call->error, ERROR_INVALID,
                         "A baseline's name has 1 to %d characters, not all of them spaces, and no "
                         "control character such as a line break.",
                         MAX_BASELINE_NAME);
    struct map body;
    if (call_read_map(call, NULL, &body))
        return -1;
    const char *job_id = map_get_text(body, "job");
    if (!job_id || body.count != 1)
        return error_at(&call->error, ERROR_INVALID, "job", "The body must be {\"job\": ID}.");
    const char *project = call_filled_parameter(call, "project");
    return call_show(call, history_pin_baseline(call_begin_write(call), project, call->id, job_id));
}

int api_delete_baseline(struct call *call)
{
    baselines_delete(call_begin_write(call), call_filled_parameter(call, "project"), call->id);
    call->reply.status = 204;
    return call_commit(call);
}

int api_show_metrics(struct call *call)
{
    struct gauges gauges = gauges_read(call_begin_read(call), MAX_GAUGES);
    if (call_commit(call))
        return -1;
    prometheus_write(call_begin_reply(call), &gauges);
    call->reply.content_type = PROMETHEUS_TYPE;
    return 0;
}
