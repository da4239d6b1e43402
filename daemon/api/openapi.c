/* /openapi.json. The paths come from the table of routes, so none can be missing; what they refer
 * to is in schema/openapi.json. */
#include "api/routes.h"
#include "base/assets.h"
#include "spec/describe.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static json_t *reference(const char *kind, const char *name)
{
    return json_pack("{s:o}", "$ref", json_sprintf("#/components/%s/%s", kind, name));
}

static json_t *in_query(const char *name, const char *description, json_t *choices)
{
    return json_pack("{s:s, s:s, s:s, s:{s:s, s:o*}}", "name", name, "in", "query", "description",
                     description, "schema", "type", "string", "enum", choices);
}

static void add_list_parameters(json_t *parameters, const struct page_source *list)
{
    for (const struct page_filter *filter = list->filters; filter->name; filter++)
        json_array_append_new(
            parameters,
            in_query(filter->name,
                     string_is(filter->name, "q") ? "Part of the name."
                                                  : "Only those that have it.",
                     string_is(filter->name, "state") ? json_words(list->states) : NULL));
    json_array_append_new(parameters, reference("parameters", "limit"));
    json_array_append_new(parameters, reference("parameters", "cursor"));
}

static void add_typed_list_parameters(json_t *parameters, const struct page_source_typed *list)
{
    struct arena arena = {0};
    for (const struct page_filter_typed *filter = list->filters; filter->name; filter++)
        json_array_append_new(parameters,
                              in_query(filter->name,
                                       string_is(filter->name, "q") ? "Part of the name."
                                                                    : "Only those that have it.",
                                       string_is(filter->name, "state")
                                           ? strings_to_json(choice_names(&arena, list->states))
                                           : NULL));
    json_array_append_new(parameters, reference("parameters", "limit"));
    json_array_append_new(parameters, reference("parameters", "cursor"));
    if (list->job_seq)
        json_array_append_new(parameters, reference("parameters", "meta"));
    arena_fini(&arena);
}

static json_t *parameters_of(const struct endpoint *route)
{
    json_t *parameters = json_words(route->parameters);
    FOR_EACH_ITEM (name, i, parameters)
        json_array_set_new(parameters, i, reference("parameters", json_string_value(name)));
    if (strstr(route->pattern, "ID"))
        json_array_insert_new(parameters, 0, reference("parameters", "id"));
    if (route->list_typed)
        add_typed_list_parameters(parameters, route->list_typed);
    if (route->list)
        add_list_parameters(parameters, route->list);
    if (route->flags & ROUTE_META || (route->list && route->list->job_seq))
        json_array_append_new(parameters, reference("parameters", "meta"));
    if (route->flags & ROUTE_REPEATABLE)
        json_array_append_new(parameters, reference("parameters", "key"));
    if (route->role == ROLE_AGENT) {
        json_array_append_new(parameters, reference("parameters", "protocol"));
        json_array_append_new(parameters, reference("parameters", "session"));
    }
    struct arena arena = {0};
    json_array_append_new(parameters,
                          in_query("format", "The form of the reply; or send Accept.",
                                   strings_to_json(format_names(&arena, route_formats(route)))));
    arena_fini(&arena);
    return parameters;
}

static json_t *page_of(const char *item)
{
    return json_pack("{s:s, s:o, s:{s:{s:s, s:o}, s:{s:o}}}", "type", "object", "required",
                     json_words("items next"), "properties", "items", "type", "array", "items",
                     reference("schemas", item), "next", "type", json_words("string null"));
}

/* For JSON Lines, the schema is that of one line. */
static json_t *response_of(const struct endpoint *route, const char *schema,
                           const char *description)
{
    json_t *content = json_object();
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!(route_formats(route) & 1U << format))
            continue;
        bool events = format == FORMAT_JSON && route->flags & ROUTE_EVENTS;
        bool structured = !events && (format == FORMAT_JSON || format == FORMAT_JSON_LINES);
        json_object_set_new(content, events ? "text/event-stream" : format_media_type(format),
                            json_pack("{s:o}", "schema",
                                      format == FORMAT_JSON && (route->list || route->list_typed)
                                          ? page_of(schema)
                                          : reference("schemas", structured ? schema : "Text")));
    }
    return json_pack("{s:s, s:o}", "description", description, "content", content);
}

static json_t *responses_of(const struct endpoint *route)
{
    json_t *responses = json_object();
    if (route->reply || route->flags & ROUTE_EVENTS)
        json_object_set_new(responses, "200", response_of(route, route->reply, "The answer."));
    if (route->created)
        json_object_set_new(responses, "201", response_of(route, route->created, "It is stored."));
    if (!json_object_size(responses))
        json_object_set_new(responses, "204", json_pack("{s:s}", "description", "It is done."));
    if (string_is(route->method, "GET") && !(route->flags & ROUTE_EVENTS))
        json_object_set_new(responses, "304", reference("responses", "Unchanged"));
    if (route->parameters && strstr(route->parameters, "gate_percent"))
        json_object_set_new(responses, "409", response_of(route, route->reply, "The gate failed."));
    json_object_set_new(responses, "default", reference("responses", "Problem"));
    return responses;
}

/* Such as getJobsById. */
static json_t *operation_id(const struct endpoint *route)
{
    struct text id = {0};
    for (const char *at = route->method; *at; at++)
        text_addf(&id, "%c", tolower((unsigned char)*at));
    for (const char *at = route->pattern + 1; *at; at++) {
        if (string_starts_with(at, "ID"))
            text_add(&id, (at++, "ById"));
        else if (isalpha((unsigned char)*at))
            text_addf(&id, "%c",
                      isalpha((unsigned char)at[-1]) ? *at : toupper((unsigned char)*at));
    }
    json_t *value = json_string(text_get(&id));
    text_fini(&id);
    return value;
}

static json_t *operation_of(const struct endpoint *route)
{
    json_t *operation = json_pack("{s:o, s:s, s:o, s:o}", "operationId", operation_id(route),
                                  "summary", route->summary, "parameters", parameters_of(route),
                                  "responses", responses_of(route));
    json_object_set_new(operation, "security",
                        route->role == ROLE_ANYONE
                            ? json_array()
                            : json_pack("[{s:[s]}]", "token", role_name(route->role)));
    if (route->body)
        json_object_set_new(
            operation, "requestBody",
            json_pack("{s:b, s:{s:{s:o}}}", "required", true, "content",
                      string_is(route->body, "ResultFile") ? "application/octet-stream" : HTTP_JSON,
                      "schema", reference("schemas", route->body)));
    return operation;
}

static void add_route(json_t *paths, const struct endpoint *route)
{
    const char *marker = strstr(route->pattern, "ID");
    char *path = marker ? xasprintf("%.*s{id}%s", (int)(marker - route->pattern), route->pattern,
                                    marker + strlen("ID"))
                        : xstrdup(route->pattern);
    char *method = xstrdup(route->method);
    for (char *letter = method; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (!json_object_get(paths, path))
        json_object_set_new(paths, path, json_object());
    json_object_set_new(json_object_get(paths, path), method, operation_of(route));
    free(method);
    free(path);
}

/* The spec's schema refers to its own parts from its root, which here is the whole document's. */
static void rebase_references(json_t *value)
{
    const char *target = json_get_text(value, "$ref");
    if (target)
        json_object_set_new(value, "$ref", json_sprintf("#/components/schemas/Spec%s", target + 1));
    FOR_EACH_ITEM (item, i, value)
        rebase_references(item);
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        rebase_references(member);
}

int api_show_openapi(struct call *call)
{
    const struct asset *asset = assets;
    while (!string_is(asset->path, "schema/openapi.json"))
        asset++;
    json_t *document = json_loadb(asset->data, asset->length, 0, NULL);
    json_set_text(json_object_get(document, "info"), "version", PACKAGE_VERSION);
    json_object_set_new(document, "servers",
                        json_pack("[{s:s+}]", "url", call->service->prefix, API_PREFIX));
    for (const struct endpoint *route = routes; route->method; route++)
        add_route(json_object_get(document, "paths"), route);

    json_t *shared = describe_schema();
    json_t *spec = json_deep_copy(shared);
    json_decref(shared);
    json_object_del(spec, "$schema");
    rebase_references(spec);
    json_object_set_new(json_object_get(json_object_get(document, "components"), "schemas"), "Spec",
                        spec);
    return call_reply(call, document, NULL);
}
