#include "api/schemas.h"

#include "analysis/comparison.h"
#include "analysis/findings.h"
#include "analysis/matrix.h"
#include "api/jobs.h"
#include "api/routes.h"
#include "formats/run_rows.h"
#include "model/series.h"
#include "runner/estimate.h"
#include "spec/catalog.h"
#include "spec/presets.h"

/* The records that routes name. Those of lists, and those inside others, are found by themselves.
 */
static const struct record_type *const named_by_routes[] = {
    &problem_type,     &health_type,         &rights_type,       &catalog_type,
    &preset_page_type, &series_history_type, &sample_row_type,   &job_view_type,
    &comparison_type,  &matrix_type,         &import_reply_type, &plan_estimate_type,
    &queue_reply_type,
};

json_t *openapi_reference(const char *kind, const char *name)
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
        return openapi_reference("schemas", "Interval");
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
        json_t *item = openapi_schema_of(arena, schemas, field->record);
        item = field->flags & SPARSE ? or_null(item) : item;
        return field->flags & BY_NAME ? map_of(item) : list_of(item);
    }
    default:
        return openapi_schema_of(arena, schemas, field->record);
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

json_t *openapi_schema_of(struct arena *arena, json_t *schemas, const struct record_type *type)
{
    if (type->name && json_object_get(schemas, type->name))
        return openapi_reference("schemas", type->name);
    json_t *object = json_pack("{s:s*, s:s}", "description", type->help, "type", "object");
    if (type->name)
        json_object_set_new(schemas, type->name, object);
    if (!type->keeps_map) {
        json_object_update_new(object, json_pack("{s:[], s:{}}", "required", "properties"));
        add_members(arena, schemas, object, type, true);
    }
    return type->name ? openapi_reference("schemas", type->name) : object;
}

void openapi_add_schemas(struct arena *arena, json_t *schemas)
{
    json_object_set_new(schemas, "Metric",
                        json_pack("{s:o}", "enum", strings_to_json(metric_names(arena))));
    for (size_t i = 0; i < COUNT_OF(named_by_routes); i++)
        json_decref(openapi_schema_of(arena, schemas, named_by_routes[i]));
    json_object_set_new(json_object_get(schemas, sample_row_type.name), "additionalProperties",
                        of_type("number"));
}
