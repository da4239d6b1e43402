/* The JSON Schema of a spec. */
#include "spec/catalog.h"

static json_t *reference_to(const char *definition)
{
    return json_pack("{s:s+}", "$ref", "#/$defs/", definition);
}

static json_t *list_of(json_t *item)
{
    return json_pack("{s:s, s:i, s:o}", "type", "array", "minItems", 1, "items", item);
}

static json_t *either(json_t *first, json_t *second)
{
    return json_pack("{s:[o, o]}", "anyOf", first, second);
}

static json_t *bounded_integer(const struct setting *setting)
{
    return json_pack("{s:s, s:I, s:I}", "type", "integer", "minimum", (json_int_t)setting->min,
                     "maximum", (json_int_t)setting->max);
}

static json_t *bounded_text(const struct setting *setting)
{
    return json_pack("{s:s, s:I, s:I}", "type", "string", "minLength", (json_int_t)setting->min,
                     "maxLength", (json_int_t)setting->max);
}

static json_t *any_scalar(void)
{
    return either(
        json_pack("{s:s}", "type", "string"),
        either(json_pack("{s:s}", "type", "number"), json_pack("{s:s}", "type", "boolean")));
}

/* NULL for a type that takes only words. */
static json_t *schema_of_type(const struct setting *setting)
{
    switch (setting->type) {
    case TYPE_CHOICE:
    case TYPE_STRATEGY:
    case TYPE_PRESET:
        return NULL;
    case TYPE_NAME:
        return json_pack("{s:s}", "type", "string");
    case TYPE_INTEGER:
        return bounded_integer(setting);
    case TYPE_SIZE:
        return either(bounded_integer(setting), reference_to("size_text"));
    case TYPE_SIZE_SET:
        return list_of(either(bounded_integer(setting), reference_to("size_text")));
    case TYPE_DURATION:
        return either(json_pack("{s:s, s:i}", "type", "number", "minimum", 0),
                      reference_to("duration_text"));
    case TYPE_COUNT_OR_DURATION:
        return either(bounded_integer(setting), reference_to("duration_text"));
    case TYPE_BOOLEAN:
        return json_pack("{s:s}", "type", "boolean");
    case TYPE_TEXT:
    case TYPE_REVISION:
        return bounded_text(setting);
    case TYPE_TEXT_LIST:
        return list_of(bounded_text(setting));
    case TYPE_TEXT_MAP:
        return json_pack("{s:s, s:o}", "type", "object", "additionalProperties",
                         bounded_text(setting));
    case TYPE_VARIABLES:
        return json_pack("{s:s, s:{s:s}, s:o}", "type", "object", "propertyNames", "pattern",
                         "^[A-Za-z_][A-Za-z0-9_]*$", "additionalProperties",
                         either(any_scalar(), list_of(any_scalar())));
    case TYPE_FACTOR:
        return json_pack("{s:s, s:i, s:I}", "type", "number", "exclusiveMinimum", 0, "maximum",
                         (json_int_t)setting->max);
    case TYPE_RATE:
        return either(bounded_integer(setting),
                      json_pack("{s:s, s:s}", "type", "string", "pattern", "/s$"));
    case TYPE_WEIGHTS:
        return json_pack("{s:s, s:o, s:{s:s, s:i}}", "type", "object", "propertyNames",
                         reference_to("size_text"), "additionalProperties", "type", "integer",
                         "minimum", 1);
    case TYPE_DISTRIBUTION:
        return json_pack("{s:s, s:s}", "type", "string", "pattern", "^zipf:[0-9.]+$");
    case TYPE_QUANTITY:
        return either(json_pack("{s:s}", "type", "number"), json_pack("{s:s}", "type", "string"));
    case TYPE_CLAIMS:
        return json_pack("{s:s, s:o}", "type", "array", "items", reference_to("claim"));
    case TYPE_CASES:
        return list_of(reference_to("case_entry"));
    }
    return NULL;
}

static json_t *schema_of_value(const struct setting *setting)
{
    LOCAL_ARENA(arena);
    json_t *typed = schema_of_type(setting);
    if (typed && !setting->words)
        return typed;
    json_t *word =
        json_pack("{s:o}", "enum", strings_to_json(setting_words(&arena, setting, NULL)));
    return typed ? either(typed, word) : word;
}

static json_t *closed_object(json_t *properties)
{
    return json_pack("{s:s, s:b, s:o}", "type", "object", "additionalProperties", false,
                     "properties", properties);
}

static json_t *schema_of_claim(void)
{
    json_t *properties = json_object();
    for (const struct setting *member = expect_members; member->name; member++)
        json_object_set_new(properties, member->name, schema_of_value(member));
    json_t *label = json_object_get(properties, "case");
    json_object_set_new(properties, "case",
                        either(json_incref(label), list_of(json_incref(label))));
    json_t *schema = closed_object(properties);
    json_object_set_new(schema, "dependentRequired", json_pack("{s:[s]}", "base", "case"));
    return schema;
}

static void add_property(json_t *properties, const struct setting *setting, json_t *property)
{
    json_set_text(property, "description", setting->help);
    if (setting->fallback.kind && !(setting->fallback_for && setting->fallback_help))
        json_object_set_new(property, "default", value_to_json(setting->fallback));
    json_object_set_new(properties, setting->name, property);
}

json_t *describe_schema(void)
{
    json_t *top = json_object();
    json_t *entry = json_pack("{s:{s:s}}", "label", "type", "string");
    json_t *definitions =
        json_pack("{s:{s:s, s:s}, s:{s:s, s:s}}", "size_text", "type", "string", "pattern",
                  "^[0-9]+(\\.[0-9]+)? ?([kKmMgGtT][iI]?)?[bB]?$", "duration_text", "type",
                  "string", "pattern", "^([0-9]+(\\.[0-9]+)? ?(ns|us|ms|s|min|m|h|d) ?)+$");

    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        json_object_set_new(definitions, setting->name, schema_of_value(setting));
        json_object_set_new(entry, setting->name,
                            json_pack("{s:s+}", "$ref", "#/properties/", setting->name));
        add_property(top, setting,
                     either(reference_to(setting->name), list_of(reference_to(setting->name))));
    }
    for (const struct setting *setting = job_setting_table(); setting->name; setting++)
        add_property(top, setting, schema_of_value(setting));
    json_object_set_new(definitions, "case_entry", closed_object(entry));
    json_object_set_new(definitions, "claim", schema_of_claim());

    json_t *schema =
        json_pack("{s:s, s:s}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title",
                  "benchd job");
    json_object_update_new(schema, closed_object(top));
    json_object_set_new(schema, "$defs", definitions);
    return schema;
}
