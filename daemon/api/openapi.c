/* /openapi.json. The paths come from the table of routes and the schemas from the tables of fields,
 * so none can be missing. schema/openapi.json has the rest. */

#include "api/routes.h"
#include "api/schemas.h"
#include "base/assets.h"
#include "spec/schema.h"

#include <ctype.h>
#include <string.h>

static json_t *in_query(const char *name, const char *description, json_t *choices)
{
    return json_pack("{s:s, s:s, s:s, s:{s:s, s:o*}}", "name", name, "in", "query", "description",
                     description, "schema", "type", "string", "enum", choices);
}

static void add_shared(json_t *parameters, const char *name)
{
    json_array_append_new(parameters, openapi_reference("parameters", name));
}

static void add_list_parameters(struct arena *arena, json_t *parameters,
                                const struct page_source *list)
{
    for (const struct page_filter *filter = list->filters; filter->name; filter++) {
        const char *help =
            string_is(filter->name, "q") ? "Part of the name." : "Only those that have it.";
        json_t *choices = string_is(filter->name, "state")
                              ? strings_to_json(choice_names(arena, list->states))
                              : NULL;
        json_array_append_new(parameters, in_query(filter->name, help, choices));
    }
    add_shared(parameters, "limit");
    add_shared(parameters, "cursor");
    if (list->job_seq)
        add_shared(parameters, "meta");
}

static json_t *parameters_of(struct arena *arena, const struct endpoint *route)
{
    json_t *parameters = json_array();
    struct strings names = strings_from_words(arena, route->parameters);
    if (strstr(route->pattern, "ID"))
        add_shared(parameters, "id");
    FOR_EACH (name, names)
        add_shared(parameters, *name);
    if (route->list)
        add_list_parameters(arena, parameters, route->list);
    if (route->flags & ROUTE_META)
        add_shared(parameters, "meta");
    if (route->flags & ROUTE_REPEATABLE)
        add_shared(parameters, "key");
    if (route->role == ROLE_AGENT) {
        add_shared(parameters, "protocol");
        add_shared(parameters, "session");
    }
    json_array_append_new(parameters,
                          in_query("format", "The form of the reply; or send Accept.",
                                   strings_to_json(format_names(arena, route_formats(route)))));
    return parameters;
}

/* `page` is the schema of a list in JSON, or NULL. For JSON Lines, `name` is that of one line. */
static json_t *response_of(const struct endpoint *route, const char *name, json_t *page,
                           const char *description)
{
    json_t *content = json_object();
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!(route_formats(route) & 1U << format))
            continue;
        bool events = format == FORMAT_JSON && route->flags & ROUTE_EVENTS;
        bool structured = !events && (format == FORMAT_JSON || format == FORMAT_JSON_LINES);
        json_t *schema = format == FORMAT_JSON && page
                             ? json_incref(page)
                             : openapi_reference("schemas", structured ? name : "Text");
        json_object_set_new(content, events ? "text/event-stream" : format_media_type(format),
                            json_pack("{s:o}", "schema", schema));
    }
    return json_pack("{s:s, s:o}", "description", description, "content", content);
}

static json_t *responses_of(struct arena *arena, json_t *schemas, const struct endpoint *route)
{
    json_t *responses = json_object();
    json_t *page = route->list
                       ? openapi_schema_of(arena, schemas, page_type_of(arena, route->list->type))
                       : NULL;
    if (route->reply || page || route->flags & ROUTE_EVENTS)
        json_object_set_new(responses, "200",
                            response_of(route, route->reply, page, "The answer."));
    if (route->created)
        json_object_set_new(responses, "201",
                            response_of(route, route->created, NULL, "It is stored."));
    if (!json_object_size(responses))
        json_object_set_new(responses, "204", json_pack("{s:s}", "description", "It is done."));
    if (string_is(route->method, "GET") && !(route->flags & ROUTE_EVENTS))
        json_object_set_new(responses, "304", openapi_reference("responses", "Unchanged"));
    if (strings_has(strings_from_words(arena, route->parameters), "gate_percent"))
        json_object_set_new(responses, "409",
                            response_of(route, route->reply, NULL, "The gate failed."));
    json_object_set_new(responses, "default", openapi_reference("responses", "Problem"));
    json_decref(page);
    return responses;
}

/* Such as getJobsById. */
static const char *operation_id(struct arena *arena, const struct endpoint *route)
{
    struct text id = {0};
    text_add(&id, string_lower(arena_strdup(arena, route->method)));
    for (const char *at = route->pattern + 1; *at; at++) {
        if (string_starts_with(at, "ID"))
            text_add(&id, (at++, "ById"));
        else if (isalpha((unsigned char)*at))
            text_addf(&id, "%c",
                      isalpha((unsigned char)at[-1]) ? *at : toupper((unsigned char)*at));
    }
    return arena_take_text(arena, &id);
}

static json_t *operation_of(struct arena *arena, json_t *schemas, const struct endpoint *route)
{
    json_t *operation =
        json_pack("{s:s, s:s, s:o, s:o}", "operationId", operation_id(arena, route), "summary",
                  route->summary, "parameters", parameters_of(arena, route), "responses",
                  responses_of(arena, schemas, route));
    json_object_set_new(operation, "security",
                        route->role == ROLE_ANYONE
                            ? json_array()
                            : json_pack("[{s:[s]}]", "token", role_name(route->role)));
    if (route->body)
        json_object_set_new(
            operation, "requestBody",
            json_pack("{s:b, s:{s:{s:o}}}", "required", true, "content",
                      string_is(route->body, "ResultFile") ? "application/octet-stream" : HTTP_JSON,
                      "schema", openapi_reference("schemas", route->body)));
    return operation;
}

static void add_route(struct arena *arena, json_t *paths, json_t *schemas,
                      const struct endpoint *route)
{
    const char *marker = strstr(route->pattern, "ID");
    const char *path = marker ? arena_printf(arena, "%.*s{id}%s", (int)(marker - route->pattern),
                                             route->pattern, marker + strlen("ID"))
                              : route->pattern;
    if (!json_object_get(paths, path))
        json_object_set_new(paths, path, json_object());
    json_object_set_new(json_object_get(paths, path),
                        string_lower(arena_strdup(arena, route->method)),
                        operation_of(arena, schemas, route));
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
    const struct asset *asset = asset_find("schema/openapi.json");
    json_t *document = json_loadb(asset->data, asset->length, 0, NULL);
    json_set_text(json_object_get(document, "info"), "version", PACKAGE_VERSION);
    json_object_set_new(document, "servers",
                        json_pack("[{s:s+}]", "url", call->service->prefix, API_PREFIX));
    json_t *schemas = json_object_get(json_object_get(document, "components"), "schemas");
    openapi_add_schemas(call->arena, schemas);
    for (const struct endpoint *route = routes; route->method; route++)
        add_route(call->arena, json_object_get(document, "paths"), schemas, route);

    json_t *shared = describe_schema();
    json_t *spec = json_deep_copy(shared);
    json_decref(shared);
    json_object_del(spec, "$schema");
    rebase_references(spec);
    json_object_set_new(schemas, "Spec", spec);
    return call_reply_json(call, document);
}
