#include "api/routes.h"

#include "base/suggest.h"

#include <string.h>

static const struct route routes[] = {
    {"POST", "/jobs", api_submit_job, "format wait", ROLE_WRITE, false},
    {"GET", "/jobs", api_list_jobs, NULL, ROLE_READ, false},
    {"GET", "/jobs/ID", api_show_job, "format wait", ROLE_READ, false},
    {"DELETE", "/jobs/ID", api_delete_job, "format", ROLE_WRITE, false},
    {"POST", "/jobs/ID/cancel", api_cancel_job, "format wait", ROLE_WRITE, false},
    {"GET", "/jobs/ID/events", api_stream_job_events, "format", ROLE_READ, false},
    {"GET", "/runs", api_list_runs, NULL, ROLE_READ, false},
    {"GET", "/runs/ID", api_show_run, "format", ROLE_READ, false},
    {"DELETE", "/runs/ID", api_delete_run, "format", ROLE_WRITE, false},
    {"GET", "/series", api_list_series, NULL, ROLE_READ, false},
    {"GET", "/series/ID", api_show_series, "format", ROLE_READ, false},
    {"GET", "/machines", api_list_machines, NULL, ROLE_READ, false},
    {"GET", "/machines/ID", api_show_machine, "format", ROLE_READ, false},
    {"GET", "/catalog", api_show_catalog, "format", ROLE_READ, false},
    {"GET", "/catalog/schema", api_show_schema, "format", ROLE_READ, false},
    {"GET", "/presets", api_list_presets, "format", ROLE_READ, false},
    {"GET", "/presets/ID", api_show_preset, "format", ROLE_READ, false},
    {"GET", "/health", api_show_health, "format", ROLE_ANYONE, true},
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
    json_t *known = json_words(route->parameters);
    int result = 0;
    const char *name;
    json_t *value;
    json_object_foreach (call->request->query, name, value)
        if (route->parameters && !result && !json_has_text(known, name))
            result = suggest_error(&call->error, ERROR_MALFORMED, name, name,
                                   "a parameter of this route", known);
    json_decref(known);
    return result;
}

const struct route *routes_resolve(struct call *call, const struct access *access)
{
    const struct http_request *request = call->request;
    const char *path = request->path + strlen(API_PREFIX);
    if (access_check_origin(request, &call->error))
        return NULL;
    for (const struct route *route = routes; route < routes_end; route++) {
        if (!string_is(route->method, request->method) || !matches(route->pattern, path, NULL))
            continue;
        matches(route->pattern, path, &call->id);
        bool refused = access_check_role(access, request, route->role, &call->error) ||
                       check_parameters(call, route) || call_choose_format(call);
        return refused ? NULL : route;
    }
    refuse_path(call, path);
    return NULL;
}
