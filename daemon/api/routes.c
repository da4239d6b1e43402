#include "api/routes.h"

#include "base/numbers.h"
#include "base/suggest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_BODY MIB

unsigned route_formats(const struct endpoint *route)
{
    return route->formats ? route->formats : FORMATS_USUAL;
}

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
    for (const struct endpoint *route = routes; route->method; route++) {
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

static int check_parameters(struct call *call, const struct endpoint *route)
{
    char *known = xasprintf("format%s%s", route->parameters ? " " : "",
                            route->parameters ? route->parameters : "");
    int failed = 0;
    const char *name;
    json_t *value;
    json_object_foreach (route->list ? NULL : call->request->query, name, value)
        if (!failed && !(route->flags & ROUTE_META && string_starts_with(name, META_PREFIX)))
            failed = call_check_word(call, name, name, "a parameter of this route", known);
    free(known);
    return failed;
}

static const struct endpoint *find_route(const char *method, const char *path)
{
    for (const struct endpoint *route = routes; route->method; route++)
        if (string_is(route->method, method) && matches(route->pattern, path, NULL))
            return route;
    return NULL;
}

const struct endpoint *routes_resolve(struct call *call, const struct access *access)
{
    const struct http_request *request = call->request;
    const char *path = call->path + strlen(API_PREFIX);
    if (access_check_origin(access, request, &call->error))
        return NULL;
    const struct endpoint *route = find_route(request->method, path);
    if (!route) {
        refuse_path(call, path);
        return NULL;
    }
    matches(route->pattern, path, &call->id);
    call->roles = access_roles_of(access, request);
    call->allocation = access_allocation_of(access, request);
    bool refused = access_check_role(access, request, route->role, &call->error) ||
                   check_parameters(call, route) ||
                   format_choose(request, route_formats(route), &call->format, &call->error);
    return refused ? NULL : route;
}

size_t routes_body_limit(const struct http_request *head, const char *path,
                         const struct access *access, struct error *refusal)
{
    const struct endpoint *route = string_starts_with(path, API_PREFIX)
                                       ? find_route(head->method, path + strlen(API_PREFIX))
                                       : NULL;
    bool bulky = route && route->largest_body && !access_check_host(access, head, refusal) &&
                 !access_check_origin(access, head, refusal) &&
                 !access_check_role(access, head, route->role, refusal);
    return (size_t)(bulky ? smaller(route->largest_body, SSIZE_MAX) : LARGEST_BODY);
}
