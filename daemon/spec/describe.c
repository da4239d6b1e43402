#include "spec/describe.h"

#include "base/units.h"
#include "spec/expect.h"
#include "spec/strategies.h"
#include "spec/value.h"

#include <inttypes.h>

static const struct {
    const char *name;
    const char *prose;
    const char *bound_suffix; /* NULL for a type without bounds */
} types[] = {
    [TYPE_CHOICE] = {"choice", "", NULL},
    [TYPE_STRATEGY] = {"choice", "see [Strategies](#strategies)", NULL},
    [TYPE_NAME] = {"choice", "a configured name", NULL},
    [TYPE_INTEGER] = {"integer", "", ""},
    [TYPE_SIZE] = {"size", "a size, ", "_bytes"},
    [TYPE_SIZE_SET] = {"sizes", "a list of sizes, each ", "_bytes"},
    [TYPE_DURATION] = {"duration", "a duration, ", "_ns"},
    [TYPE_COUNT_OR_DURATION] = {"count_or_duration", "a duration, or ", ""},
    [TYPE_BOOLEAN] = {"boolean", "true, false", NULL},
    [TYPE_TEXT] = {"text", "text", NULL},
    [TYPE_TEXT_MAP] = {"map", "an object", NULL},
    [TYPE_TEXT_LIST] = {"texts", "a list of names", NULL},
    [TYPE_PRESET] = {"choice", "see [Presets](presets.md)", NULL},
    [TYPE_FACTOR] = {"factor", "a number above 0", NULL},
    [TYPE_CLAIMS] = {"claims", "see [Claims](presets.md#claims)", NULL},
    [TYPE_CASES] = {"cases", "a list of objects", NULL},
};

static void set_bound(json_t *item, const char *bound, const char *suffix, int64_t value)
{
    struct text key = {0};
    text_addf(&key, "%s%s", bound, suffix);
    json_set_integer(item, text_get(&key), value);
    text_fini(&key);
}

json_t *describe_settings(const json_t *names)
{
    json_t *list = json_array();
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        json_t *item =
            json_pack("{s:s, s:s, s:s, s:s, s:o, s:o?, s:s?, s:s?, s:s?}", "name", setting->name,
                      "scope", setting->of_job ? "job" : "case", "type", types[setting->type].name,
                      "help", setting->help, "choices", setting_words(setting, names), "default",
                      value_default(setting, NULL), "default_help", setting->fallback_help,
                      "applies_to", setting->applies_help, "replaces", setting->replaces);
        json_object_set_new(item, "workloads",
                            setting->workloads ? json_words(setting->workloads) : json_null());
        const char *suffix = types[setting->type].bound_suffix;
        if (suffix) {
            set_bound(item, "min", suffix, setting->min);
            set_bound(item, "max", suffix, setting->max);
        }
        json_array_append_new(list, item);
    }
    return list;
}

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

static json_t *schema_of_type(const struct setting *setting)
{
    switch (setting->type) {
    case TYPE_CHOICE:
    case TYPE_STRATEGY:
    case TYPE_PRESET:
        return json_pack("{s:o}", "enum", setting_words(setting, NULL));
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
        return bounded_text(setting);
    case TYPE_TEXT_LIST:
        return list_of(bounded_text(setting));
    case TYPE_TEXT_MAP:
        return json_pack("{s:s, s:o}", "type", "object", "additionalProperties",
                         bounded_text(setting));
    case TYPE_FACTOR:
        return json_pack("{s:s, s:i, s:I}", "type", "number", "exclusiveMinimum", 0, "maximum",
                         (json_int_t)setting->max);
    case TYPE_CLAIMS:
        return json_pack("{s:s, s:o}", "type", "array", "items", reference_to("claim"));
    case TYPE_CASES:
        return list_of(reference_to("case_entry"));
    }
    return NULL;
}

static json_t *schema_of_value(const struct setting *setting)
{
    json_t *schema = schema_of_type(setting);
    if (!setting->words || setting->type == TYPE_CHOICE)
        return schema;
    return either(schema, json_pack("{s:o}", "enum", setting_words(setting, NULL)));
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
    json_object_set_new(schema, "required", json_words("case base"));
    return schema;
}

json_t *describe_schema(void)
{
    json_t *top = json_object();
    json_t *entry = json_pack("{s:{s:s}}", "label", "type", "string");
    json_t *definitions =
        json_pack("{s:{s:s, s:s}, s:{s:s, s:s}}", "size_text", "type", "string", "pattern",
                  "^[0-9]+(\\.[0-9]+)? ?([kKmMgGtT][iI]?)?[bB]?$", "duration_text", "type",
                  "string", "pattern", "^([0-9]+(\\.[0-9]+)? ?(ns|us|ms|s|min|m|h|d) ?)+$");

    for (const struct setting *setting = setting_table; setting->name; setting++) {
        json_t *property = schema_of_value(setting);
        if (!setting->of_job) {
            json_object_set_new(definitions, setting->name, property);
            property = either(reference_to(setting->name), list_of(reference_to(setting->name)));
            json_object_set_new(entry, setting->name,
                                json_pack("{s:s+}", "$ref", "#/properties/", setting->name));
        }
        json_set_text(property, "description", setting->help);
        if (setting->fallback && !setting->fallback_for)
            json_object_set_new(property, "default", value_default(setting, NULL));
        json_object_set_new(top, setting->name, property);
    }
    json_object_set_new(definitions, "case_entry", closed_object(entry));
    json_object_set_new(definitions, "claim", schema_of_claim());

    json_t *schema =
        json_pack("{s:s, s:s}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title",
                  "benchd job");
    json_object_update_new(schema, closed_object(top));
    json_object_set_new(schema, "$defs", definitions);
    return schema;
}

static void add_range(struct text *out, const struct setting *setting)
{
    const char *suffix = types[setting->type].bound_suffix;
    struct short_text (*show)(int64_t) =
        string_is(suffix, "_ns") ? units_duration_exact : units_size_exact;
    if (string_is(suffix, ""))
        text_addf(out, "%" PRId64 " to %" PRId64, setting->min, setting->max);
    else if (suffix)
        text_addf(out, "%s to %s", show(setting->min).text, show(setting->max).text);
}

static void add_row(struct text *out, const struct setting *setting)
{
    text_addf(out, "| `%s` | %s", setting->name, types[setting->type].prose);
    add_range(out, setting);
    json_t *words = json_words(setting->words);
    FOR_EACH_ITEM (word, i, words)
        text_addf(out, "%s`%s`", i || setting->type != TYPE_CHOICE ? ", " : "",
                  json_string_value(word));
    json_decref(words);

    text_add(out, " | ");
    json_t *fallback = value_default(setting, NULL);
    if (setting->fallback_help) {
        text_add(out, setting->fallback_help);
    } else if (fallback) {
        text_add(out, "`");
        value_format(out, setting, fallback);
        text_add(out, "`");
    }
    json_decref(fallback);

    text_addf(out, " | %s", setting->help);
    json_t *workloads = json_words(setting->workloads);
    FOR_EACH_ITEM (workload, i, workloads)
        text_addf(out, "%s `%s`",
                  !i                                   ? " Applies to"
                  : i + 1 < json_array_size(workloads) ? ","
                                                       : " and",
                  json_string_value(workload));
    json_decref(workloads);
    if (setting->applies_help)
        text_addf(out, ", %s", setting->applies_help);
    text_add(out, setting->workloads ? "." : "");
    text_add(out, " |\n");
}

static void add_table(struct text *out, const char *heading, bool of_job)
{
    text_addf(out, "\n## %s\n\n| setting | values | default | meaning |\n|---|---|---|---|\n",
              heading);
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting->of_job == of_job)
            add_row(out, setting);
}

void describe_reference(struct text *out)
{
    text_add(out, "# Settings\n\n"
                  "<!-- Generated from daemon/spec/settings.c by ./dev generate. -->\n\n"
                  "[Jobs](jobs.md) explains how sizes and durations are written and how lists "
                  "expand into cases.\n");
    add_table(out, "Case settings", false);
    add_table(out, "Job settings", true);
    text_add(out, "\n## Strategies\n\n| workload | runtime | strategy | how it works |\n"
                  "|---|---|---|---|\n");
    for (const struct strategy_info *info = strategies; info->name; info++)
        text_addf(out, "| `%s` | `%s` | `%s` | %s |\n", info->workload, info->family, info->name,
                  info->summary);
}
