#include "api/routes.h"

#include "base/numbers.h"
#include "base/suggest.h"

#include <string.h>

#define LARGEST_BODY MIB
#define LARGEST_BULKY_BODY (256 * MIB)

static const struct route routes[] = {
    {"POST", "/jobs", api_submit_job, "format wait dry_run", ROLE_WRITE, 0},
    {"GET", "/jobs", api_list_jobs, NULL, ROLE_READ, 0},
    {"GET", "/jobs/ID", api_show_job, "format wait", ROLE_READ, 0},
    {"DELETE", "/jobs/ID", api_delete_job, "format", ROLE_WRITE, 0},
    {"POST", "/jobs/ID/cancel", api_cancel_job, "format wait", ROLE_WRITE, 0},
    {"GET", "/jobs/ID/events", api_stream_job_events, "format", ROLE_READ, 0},
    {"GET", "/queue", api_show_queue, "format", ROLE_READ, 0},
    {"GET", "/runs", api_list_runs, NULL, ROLE_READ, 0},
    {"GET", "/runs/ID", api_show_run, "format", ROLE_READ, 0},
    {"DELETE", "/runs/ID", api_delete_run, "format", ROLE_WRITE, 0},
    {"POST", "/runs/delete", api_delete_runs, "format", ROLE_WRITE, 0},
    {"GET", "/series", api_list_series, NULL, ROLE_READ, 0},
    {"GET", "/series/ID", api_show_series, "format metric from to points", ROLE_READ, 0},
    {"GET", "/compare", api_compare, "format base other vary metric gate_percent", ROLE_READ,
     ROUTE_TABULAR},
    {"GET", "/compare/matrix", api_compare_matrix, "format columns metric", ROLE_READ,
     ROUTE_TABULAR},
    {"POST", "/explain", api_explain, "format wait", ROLE_WRITE, 0},
    {"GET", "/changes", api_list_changes, NULL, ROLE_READ, 0},
    {"GET", "/changes/ID", api_show_change, "format", ROLE_READ, 0},
    {"POST", "/changes/ID/acknowledge", api_acknowledge_change, "format", ROLE_WRITE, 0},
    {"GET", "/baselines", api_list_baselines, NULL, ROLE_READ, 0},
    {"GET", "/baselines/ID", api_show_baseline, "format", ROLE_READ, 0},
    {"PUT", "/baselines/ID", api_pin_baseline, "format", ROLE_WRITE, 0},
    {"DELETE", "/baselines/ID", api_delete_baseline, "format", ROLE_WRITE, 0},
    {"GET", "/machines", api_list_machines, NULL, ROLE_READ, 0},
    {"GET", "/machines/ID", api_show_machine, "format", ROLE_READ, 0},
    {"PATCH", "/machines/ID", api_change_machine, "format", ROLE_WRITE, 0},
    {"GET", "/schedules", api_list_schedules, NULL, ROLE_READ, 0},
    {"POST", "/schedules", api_create_schedule, "format dry_run", ROLE_WRITE, 0},
    {"GET", "/schedules/ID", api_show_schedule, "format", ROLE_READ, 0},
    {"PATCH", "/schedules/ID", api_change_schedule, "format", ROLE_WRITE, 0},
    {"DELETE", "/schedules/ID", api_delete_schedule, "format", ROLE_WRITE, 0},
    {"GET", "/alerts", api_list_alerts, NULL, ROLE_READ, 0},
    {"POST", "/agent/join", api_agent_join, "format", ROLE_AGENT, 0},
    {"POST", "/agent/poll", api_agent_poll, "format", ROLE_AGENT, 0},
    {"POST", "/agent/progress", api_agent_progress, "format", ROLE_AGENT, 0},
    {"POST", "/agent/result", api_agent_result, "format", ROLE_AGENT, ROUTE_BULKY},
    {"POST", "/agent/leave", api_agent_leave, "format", ROLE_AGENT, 0},
    {"GET", "/catalog", api_show_catalog, "format", ROLE_READ, 0},
    {"GET", "/catalog/schema", api_show_schema, "format", ROLE_READ, 0},
    {"GET", "/presets", api_list_presets, "format", ROLE_READ, 0},
    {"GET", "/presets/ID", api_show_preset, "format", ROLE_READ, 0},
    {"GET", "/events", api_stream_lab_events, "", ROLE_READ, 0},
    {"GET", "/access", api_show_access, "format", ROLE_ANYONE, ROUTE_INSTANT},
    {"GET", "/health", api_show_health, "format", ROLE_ANYONE, ROUTE_INSTANT},
};

static const struct route *const routes_end = routes + COUNT_OF(routes);

/* Allows a trailing slash. `id` may be NULL. */
static bool matches(const char *pattern, const char *path, char **id)
{
    const char *marker = strstr(pattern, "ID");
    if (marker) {
        size_t before = (size_t)(marker - pattern);
        size_t length = strncmp(pattern, path, before) ? 0 : strcspn(path + before, "/");
        if (!length)
            return false;
        if (id)
            *id = xasprintf("%.*s", (int)length, path + before);
        pattern = marker + strlen("ID");
        path += before + length;
    }
    if (!string_starts_with(path, pattern))
        return false;
    path += strlen(pattern);
    return !*path || string_is(path, "/");
}

static void refuse_path(struct call *call, const char *path)
{
    struct text methods = {0};
    json_t *known = json_array();
    for (const struct route *route = routes; route < routes_end; route++) {
        json_add_note(known, "%s", route->pattern);
        if (matches(route->pattern, path, NULL))
            text_add_item(&methods, ", ",
                          string_is(route->method, "GET") ? "GET, HEAD" : route->method);
    }
    if (methods.length) {
        http_reply_set_header(&call->reply, "Allow", text_get(&methods));
        error_set(&call->error, ERROR_METHOD, "%.80s takes %s.", path, text_get(&methods));
    } else {
        suggest_error(&call->error, ERROR_NOT_FOUND, "", path, "a route under " API_PREFIX, known);
    }
    json_decref(known);
    text_fini(&methods);
}

static int check_parameters(struct call *call, const struct route *route)
{
    const char *name;
    json_t *value;
    json_object_foreach (call->request->query, name, value)
        if (route->parameters &&
            call_check_word(call, name, name, "a parameter of this route", route->parameters))
            return -1;
    return 0;
}

static const struct route *find_route(const char *method, const char *path)
{
    for (const struct route *route = routes; route < routes_end; route++)
        if (string_is(route->method, method) && matches(route->pattern, path, NULL))
            return route;
    return NULL;
}

const struct route *routes_resolve(struct call *call, const struct access *access)
{
    const struct http_request *request = call->request;
    const char *path = call->path + strlen(API_PREFIX);
    if (access_check_origin(access, request, &call->error))
        return NULL;
    const struct route *route = find_route(request->method, path);
    if (!route) {
        refuse_path(call, path);
        return NULL;
    }
    matches(route->pattern, path, &call->id);
    call->roles = access_roles_of(access, request);
    call->allocation = access_allocation_of(access, request);
    bool refused = access_check_role(access, request, route->role, &call->error) ||
                   check_parameters(call, route) ||
                   call_choose_format(call, route->flags & ROUTE_TABULAR);
    return refused ? NULL : route;
}

size_t routes_body_limit(const struct http_request *head, const char *path,
                         const struct access *access)
{
    struct error refusal;
    const struct route *route = string_starts_with(path, API_PREFIX)
                                    ? find_route(head->method, path + strlen(API_PREFIX))
                                    : NULL;
    bool bulky = route && route->flags & ROUTE_BULKY &&
                 !access_check_host(access, head, &refusal) &&
                 !access_check_origin(access, head, &refusal) &&
                 !access_check_role(access, head, route->role, &refusal);
    return bulky ? LARGEST_BULKY_BODY : LARGEST_BODY;
}
