/* /openapi.json. The paths come from the table of routes, and the schemas of replies from the
 * tables of fields, so none can be missing. schema/openapi.json has the rest. */

#include "api/routes.h"
#include "base/assets.h"
#include "formats/formats.h"
#include "protocol/agent_protocol.h"
#include "runner/runner.h"
#include "spec/catalog.h"

#include <ctype.h>
#include <string.h>

static json_t *reference(const char *kind, const char *name)
{
    return json_pack("{s:o}", "$ref", json_sprintf("#/components/%s/%s", kind, name));
}

static json_t *of_type(const char *type)
{
    return json_pack("{s:s}", "type", type);
}

static json_t *list_of(json_t *item)
{
    return json_pack("{s:s, s:o}", "type", "array", "items", item);
}

static json_t *map_of(json_t *item)
{
    return json_pack("{s:s, s:o}", "type", "object", "additionalProperties", item);
}

static json_t *or_null(json_t *schema)
{
    const char *type = json_get_text(schema, "type");
    if (type)
        json_object_set_new(schema, "type", json_pack("[s, s]", type, "null"));
    else if (json_object_get(schema, "enum"))
        json_array_append_new(json_object_get(schema, "enum"), json_null());
    else if (json_object_get(schema, "$ref"))
        return json_pack("{s:[o, o]}", "anyOf", schema, of_type("null"));
    return schema;
}

static json_t *schema_of(struct arena *arena, json_t *schemas, const struct record_type *type);

static json_t *schema_of_field(struct arena *arena, json_t *schemas, const struct field *field)
{
    switch (field->type) {
    case FIELD_TEXT:
        return of_type("string");
    case FIELD_INTEGER:
        if (field->flags & AS_TIME)
            return json_pack("{s:s, s:s}", "type", "string", "format", "date-time");
        return of_type(field->flags & AS_DURATION ? "string" : "integer");
    case FIELD_NUMBER:
        return of_type("number");
    case FIELD_FLAG:
    case FIELD_ANSWER:
        return of_type("boolean");
    case FIELD_CHOICE:
        return json_pack("{s:o}", "enum", strings_to_json(choice_names(arena, field->choices)));
    case FIELD_INTERVAL:
        return reference("schemas", "Interval");
    case FIELD_VALUE:
        return json_object();
    case FIELD_MAP:
        return of_type("object");
    case FIELD_FIGURES:
        return map_of(or_null(of_type("number")));
    case FIELD_SAMPLE_FIGURES:
        return map_of(list_of(of_type("number")));
    case FIELD_STRINGS:
        return list_of(of_type("string"));
    case FIELD_INTEGERS:
        return list_of(or_null(of_type("integer")));
    case FIELD_NUMBERS:
        return list_of(of_type("number"));
    case FIELD_RECORDS: {
        json_t *item = schema_of(arena, schemas, field->record);
        item = field->flags & SPARSE ? or_null(item) : item;
        return field->flags & BY_NAME ? map_of(item) : list_of(item);
    }
    default:
        return schema_of(arena, schemas, field->record);
    }
}

/* Unless the record is `always` there, none of its members is required. */
static void add_members(struct arena *arena, json_t *schemas, json_t *object,
                        const struct record_type *type, bool always)
{
    json_t *properties = json_object_get(object, "properties");
    for (const struct field *field = type->fields; field->name; field++) {
        if (!field_is_in(field, IN_REPLY))
            continue;
        if (field->type == FIELD_EMBEDDED || field->flags & INLINE) {
            add_members(arena, schemas, object, field->record, always && !(field->flags & INLINE));
            continue;
        }
        json_t *member = schema_of_field(arena, schemas, field);
        if (field->flags & NULLABLE && field->type != FIELD_INTERVAL) /* which allows null itself */
            member = or_null(member);
        if (field->help)
            json_set_text(member, "description", field->help);
        /* Two records that are written into one object may both have the name. */
        json_t *earlier = json_object_get(properties, field->name);
        if (earlier && !json_equal(earlier, member))
            member = json_pack("{s:[O, o]}", "anyOf", earlier, member);
        json_object_set_new(properties, field->name, member);
        if (always && !earlier && !(field->flags & OPTIONAL))
            json_array_append_new(json_object_get(object, "required"), json_string(field->name));
    }
}

/* For a record with a name, this adds its schema to `schemas` unless that is there already, and
 * gives a reference. */
static json_t *schema_of(struct arena *arena, json_t *schemas, const struct record_type *type)
{
    if (type->name && json_object_get(schemas, type->name))
        return reference("schemas", type->name);
    json_t *object = json_pack("{s:s*, s:s}", "description", type->help, "type", "object");
    if (type->name)
        json_object_set_new(schemas, type->name, object);
    if (!type->keeps_map) {
        json_object_update_new(object, json_pack("{s:[], s:{}}", "required", "properties"));
        add_members(arena, schemas, object, type, true);
    }
    return type->name ? reference("schemas", type->name) : object;
}

/* The schemas that are not made from exactly one table. */
static void add_other_schemas(struct arena *arena, json_t *schemas)
{
    json_object_set_new(schemas, "Metric",
                        json_pack("{s:o}", "enum", strings_to_json(metric_names(arena))));
    json_object_set_new(json_object_get(schemas, "DryRun"), "anyOf",
                        json_pack("[o, o]", schema_of(arena, schemas, &plan_estimate_type),
                                  schema_of(arena, schemas, &refusal_type)));
    json_t *answer = json_object_get(schemas, "AgentReply");
    json_object_update_new(answer, json_pack("{s:[], s:{}}", "required", "properties"));
    add_members(arena, schemas, answer, &hub_answer_type, true);
    add_members(arena, schemas, answer, &join_answer_type, false);
    add_members(arena, schemas, answer, &poll_answer_type, false);
    add_members(arena, schemas, answer, &meet_answer_type, false);
    json_object_set_new(json_object_get(schemas, sample_row_type.name), "additionalProperties",
                        of_type("number"));
}

static void add_query(json_t *list, const char *name, const char *help, json_t *choices)
{
    json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:{s:s, s:o*}}", "name", name, "in",
                                          "query", "description", help, "schema", "type", "string",
                                          "enum", choices));
}

static void add_shared(struct arena *arena, json_t *parameters, const char *words)
{
    struct strings names = strings_from_words(arena, words);
    FOR_EACH (name, names)
        json_array_append_new(parameters, reference("parameters", *name));
}

static json_t *parameters_of(struct arena *arena, const struct endpoint *route)
{
    const struct page_source *list = route->list;
    json_t *parameters = json_array();
    if (strstr(route->pattern, "ID"))
        add_shared(arena, parameters, "id");
    add_shared(arena, parameters, route->parameters);
    for (size_t i = 0; list && list->filters[i].name; i++) {
        const char *name = list->filters[i].name;
        const char *help = string_is(name, "q") ? "Part of the name, or of the label of a run."
                                                : "Only those that have it.";
        json_t *choices =
            string_is(name, "state") ? strings_to_json(choice_names(arena, list->states)) : NULL;
        add_query(parameters, name, help, choices);
    }
    if (list)
        add_shared(arena, parameters, list->job_seq ? "limit cursor meta" : "limit cursor");
    if (route->flags & ROUTE_META)
        add_shared(arena, parameters, "meta");
    if (route->flags & ROUTE_REPEATABLE)
        add_shared(arena, parameters, "key");
    if (route->role == ROLE_AGENT)
        add_shared(arena, parameters, "protocol session");
    json_t *names = strings_to_json(route_format_names(arena, route));
    add_query(parameters, "format", "The form of the reply; or send Accept.", names);
    return parameters;
}

/* For JSON Lines, `type` is that of one line. */
static json_t *response_of(struct arena *arena, json_t *schemas, const struct endpoint *route,
                           const struct record_type *type, const char *description)
{
    json_t *content = json_object();
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (!(route_formats(route) & 1U << format))
            continue;
        bool events = format == FORMAT_JSON && route->flags & ROUTE_EVENTS;
        bool structured = !events && (format == FORMAT_JSON || format == FORMAT_JSON_LINES);
        const struct record_type *sent =
            format == FORMAT_JSON && route->list ? page_type_of(arena, route->list->type) : type;
        json_t *body = structured ? schema_of(arena, schemas, sent) : reference("schemas", "Text");
        json_object_set_new(content, events ? "text/event-stream" : formats[format].media_type,
                            json_pack("{s:o}", "schema", body));
    }
    return json_pack("{s:s, s:o}", "description", description, "content", content);
}

static json_t *responses_of(struct arena *arena, json_t *schemas, const struct endpoint *route)
{
    const struct record_type *reply = route->reply;
    json_t *all = json_object();
    if (reply || route->list || route->flags & ROUTE_EVENTS)
        json_object_set_new(all, "200", response_of(arena, schemas, route, reply, "The answer."));
    if (route->created)
        json_object_set_new(all, "201",
                            response_of(arena, schemas, route, route->created, "It is stored."));
    if (!json_object_size(all))
        json_object_set_new(all, "204", json_pack("{s:s}", "description", "It is done."));
    if (string_is(route->method, "GET") && !(route->flags & ROUTE_EVENTS))
        json_object_set_new(all, "304", reference("responses", "Unchanged"));
    struct strings parameters = strings_from_words(arena, route->parameters);
    if (strings_has(parameters, "gate_percent") || strings_has(parameters, "gate")) {
        json_t *stopped =
            response_of(arena, schemas, route, route->created ? route->created : reply,
                        "The gate failed or could not judge, or the request is in conflict.");
        json_object_set_new(json_object_get(stopped, "content"), "application/problem+json",
                            json_pack("{s:o}", "schema", reference("schemas", "Problem")));
        json_object_set_new(all, "409", stopped);
    }
    json_object_set_new(all, "default", reference("responses", "Problem"));
    return all;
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
            text_addf(&id, "%c", strchr("/.", at[-1]) ? toupper((unsigned char)*at) : *at);
    }
    return arena_take_text(arena, &id);
}

static json_t *operation_of(struct arena *arena, json_t *schemas, const struct endpoint *route)
{
    json_t *security = route->role == ROLE_ANYONE
                           ? json_array()
                           : json_pack("[{s:[s]}]", "token", role_name(route->role));
    const char *type =
        string_is(route->body, "ResultFile") ? "application/octet-stream" : HTTP_JSON;
    json_t *body = NULL;
    if (route->body)
        body = json_pack("{s:b, s:{s:{s:o}}}", "required", true, "content", type, "schema",
                         reference("schemas", route->body));
    if (route->handler == api_submit_job) /* with from=fio */
        json_object_set_new(json_object_get(body, "content"), "text/plain",
                            json_pack("{s:o}", "schema", reference("schemas", "Text")));
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o*}", "operationId", operation_id(arena, route),
                     "summary", route->summary, "parameters", parameters_of(arena, route),
                     "responses", responses_of(arena, schemas, route), "security", security,
                     "requestBody", body);
}

static void add_route(struct arena *arena, json_t *paths, json_t *schemas,
                      const struct endpoint *route)
{
    const char *marker = strstr(route->pattern, "ID");
    const char *path = marker ? arena_printf(arena, "%.*s{id}%s", (int)(marker - route->pattern),
                                             route->pattern, marker + strlen("ID"))
                              : route->pattern;
    const char *method = string_lower(arena_strdup(arena, route->method));
    json_auto_t *entry = json_pack("{s:{s:o}}", path, method, operation_of(arena, schemas, route));
    json_object_update_recursive(paths, entry);
}

/* The spec's schema refers to its own parts from its root, which here is the whole document's. */
static void rebase_references(json_t *value)
{
    const char *target = json_get_text(value, "$ref");
    if (target)
        json_object_set_new(value, "$ref", json_sprintf("#/components/schemas/Spec%s", target + 1));
    FOR_EACH_ITEM (item, i, value)
        rebase_references(item);
    FOR_EACH_MEMBER (member, key, value)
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
    for (const struct endpoint *route = routes; route->method; route++)
        add_route(call->arena, json_object_get(document, "paths"), schemas, route);
    add_other_schemas(call->arena, schemas);

    json_auto_t *shared = describe_schema();
    json_t *spec = json_deep_copy(shared);
    json_object_del(spec, "$schema");
    rebase_references(spec);
    json_object_set_new(schemas, "Spec", spec);
    return call_reply_json(call, document);
}
