#include "api/routes.h"

#include "base/numbers.h"
#include "base/suggest.h"

#include <limits.h>
#include <string.h>

#define LARGEST_BODY MIB

unsigned route_formats(const struct endpoint *route)
{
    return route->formats ? route->formats : FORMATS_USUAL;
}

/* Allows a trailing slash. */
static bool matches(const char *pattern, const char *path)
{
    const char *marker = strstr(pattern, "ID");
    if (marker) {
        size_t before = (size_t)(marker - pattern);
        size_t length = strncmp(pattern, path, before) ? 0 : strcspn(path + before, "/");
        if (!length)
            return false;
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
    struct strings methods = {0};
    struct strings known = {0};
    for (const struct endpoint *route = routes; route->method; route++) {
        strings_add_once(call->arena, &known, route->pattern);
        if (matches(route->pattern, path))
            LIST_ADD(call->arena, &methods,
                     string_is(route->method, "GET") ? "GET, HEAD" : route->method);
    }
    const char *allowed = strings_join(call->arena, methods, ", ");
    if (methods.count) {
        http_reply_set_header(&call->reply, "Allow", "%s", allowed);
        error_set(&call->error, ERROR_METHOD, "%.80s takes %s.", path, allowed);
    } else {
        suggest_error(&call->error, ERROR_NOT_FOUND, "", path, "a route under " API_PREFIX, known);
    }
}

static int check_parameters(struct call *call, const struct endpoint *route)
{
    if (route->list)
        return 0;
    FOR_EACH (parameter, call->request->parameters) {
        const char *name = parameter->name;
        const char *known = route->parameters
                                ? arena_printf(call->arena, "format %s", route->parameters)
                                : "format";
        if (!(route->flags & ROUTE_META && string_starts_with(name, META_PREFIX)) &&
            call_check_word(call, name, name, "a parameter of this route", known))
            return -1;
    }
    return 0;
}

static const struct endpoint *find_route(const char *method, const char *path)
{
    for (const struct endpoint *route = routes; route->method; route++)
        if (string_is(route->method, method) && matches(route->pattern, path))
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
    const char *marker = strstr(route->pattern, "ID");
    if (marker) {
        const char *id = path + (marker - route->pattern);
        call->id = arena_printf(call->lasting_arena, "%.*s", (int)strcspn(id, "/"), id);
    }
    call->roles = access_roles_of(access, request);
    call->allocation = access_allocation_of(access, request);
    bool refused =
        access_check_role(access, request, route->role, &call->error) ||
        check_parameters(call, route) ||
        format_choose(call->arena, request, route_formats(route), &call->format, &call->error);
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
