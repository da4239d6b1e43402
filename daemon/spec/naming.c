#include "spec/naming.h"

#include "spec/value.h"

static json_t *without_defaults(const json_t *settings)
{
    json_t *special = json_object();
    for (const struct setting *setting = setting_table; !setting->of_job; setting++)
        if (!value_is_default(setting, settings))
            json_copy_member(special, settings, setting->name);
    return special;
}

static void add_setting(struct text *out, const struct setting *setting, const json_t *settings)
{
    text_add_item(out, " ", "");
    if (setting->type != TYPE_SIZE_SET)
        text_addf(out, "%s=", setting->name);
    value_format(out, setting, json_object_get(settings, setting->name));
}

/* These two are written as bare words at the front. */
static bool leads(const struct setting *setting)
{
    return string_is(setting->name, "workload") || setting->type == TYPE_STRATEGY;
}

static void set_from_text(json_t *entry, const char *key, struct text *text)
{
    json_set_text(entry, key, text_get(text));
    text_fini(text);
}

static void add_own_names(json_t *entry, const json_t *special)
{
    const json_t *settings = json_object_get(entry, "case");
    struct text key = {0};
    struct text name = {0};
    struct text work = {0};
    text_add_json(&key, special, JSON_COMPACT | JSON_SORT_KEYS);
    text_add(&work, json_get_text(settings, "workload"));
    text_addf(&name, "%s %s", text_get(&work), json_get_text(settings, "strategy"));
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        if (leads(setting) || !json_object_get(special, setting->name))
            continue;
        add_setting(&name, setting, settings);
        if (setting->defines_work)
            add_setting(&work, setting, settings);
    }
    set_from_text(entry, "series_key", &key);
    set_from_text(entry, "name", &name);
    set_from_text(entry, "work", &work);
}

/* A setting tells a case apart when another of the same label has another value, and that value
 * was asked for rather than the default of another strategy. */
static bool tells_apart(const json_t *cases, const json_t *specials, size_t index, const char *name)
{
    const json_t *entry = json_array_get(cases, index);
    const json_t *value = json_object_get(json_object_get(entry, "case"), name);
    bool asked = json_object_get(json_array_get(specials, index), name);
    for (size_t i = 0; value && i < json_array_size(cases); i++) {
        const json_t *other = json_array_get(cases, i);
        const json_t *other_value = json_object_get(json_object_get(other, "case"), name);
        if (other_value && !json_equal(value, other_value) &&
            (asked || json_object_get(json_array_get(specials, i), name)) &&
            json_equal(json_object_get(entry, "label"), json_object_get(other, "label")))
            return true;
    }
    return false;
}

static bool label_has_several_strategies(const json_t *cases, const json_t *entry)
{
    const char *strategy = json_get_text(json_object_get(entry, "case"), "strategy");
    FOR_EACH_ITEM (other, i, cases)
        if (json_equal(json_object_get(entry, "label"), json_object_get(other, "label")) &&
            !json_text_is(json_object_get(other, "case"), "strategy", strategy))
            return true;
    return false;
}

static void add_title(json_t *cases, const json_t *specials, size_t index)
{
    json_t *entry = json_array_get(cases, index);
    const json_t *settings = json_object_get(entry, "case");
    struct text title = {0};
    text_add(&title, json_get_text_or(entry, "label", ""));
    if (!title.length || label_has_several_strategies(cases, entry))
        text_add_item(&title, ": ", json_get_text(settings, "strategy"));
    for (const struct setting *setting = setting_table; !setting->of_job; setting++)
        if (!leads(setting) && !setting->defines_work &&
            tells_apart(cases, specials, index, setting->name))
            add_setting(&title, setting, settings);
    set_from_text(entry, "title", &title);
}

void naming_add(json_t *cases)
{
    json_t *specials = json_array();
    FOR_EACH_ITEM (entry, i, cases) {
        json_array_append_new(specials, without_defaults(json_object_get(entry, "case")));
        add_own_names(entry, json_array_get(specials, i));
    }
    for (size_t i = 0; i < json_array_size(cases); i++)
        add_title(cases, specials, i);
    json_decref(specials);
}
