#include "spec/naming.h"

#include "spec/value.h"

#include <stdlib.h>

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

static bool is_in_title(const struct setting *setting)
{
    return !string_is(setting->name, "workload") && !setting->defines_work;
}

/* Of the cases with the entry's label: the values, as keys, that a setting has or was asked for. */
static json_t *values_among(json_t *census, const json_t *entry, const char *name, bool asked)
{
    char *key = xasprintf("%d %s %s", asked, name, json_get_text_or(entry, "label", ""));
    if (!json_object_get(census, key))
        json_object_set_new(census, key, json_object());
    json_t *values = json_object_get(census, key);
    free(key);
    return values;
}

static void count_in(json_t *census, const json_t *entry, const json_t *special)
{
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        const json_t *value = json_object_get(json_object_get(entry, "case"), setting->name);
        if (!value || !is_in_title(setting))
            continue;
        char *key = json_dup_compact(value);
        json_object_set_new(values_among(census, entry, setting->name, false), key, json_true());
        if (json_object_get(special, setting->name))
            json_object_set_new(values_among(census, entry, setting->name, true), key, json_true());
        free(key);
    }
}

/* A setting tells a case apart when another of the same label has another value, and one of the two
 * was asked for rather than the default of its strategy. */
static bool tells_apart(json_t *census, const json_t *entry, const char *name, bool asked)
{
    const json_t *value = json_object_get(json_object_get(entry, "case"), name);
    if (!value)
        return false;
    const json_t *rivals = values_among(census, entry, name, !asked);
    char *key = json_dup_compact(value);
    bool apart = json_object_size(rivals) > (json_object_get(rivals, key) ? 1 : 0);
    free(key);
    return apart;
}

static void add_title(json_t *census, json_t *entry, const json_t *special)
{
    const json_t *settings = json_object_get(entry, "case");
    struct text title = {0};
    text_add(&title, json_get_text(entry, "label"));
    if (!title.length || tells_apart(census, entry, "strategy", true))
        text_add_item(&title, ": ", json_get_text(settings, "strategy"));
    for (const struct setting *setting = setting_table; !setting->of_job; setting++)
        if (!leads(setting) && is_in_title(setting) &&
            tells_apart(census, entry, setting->name, json_object_get(special, setting->name)))
            add_setting(&title, setting, settings);
    set_from_text(entry, "title", &title);
}

void naming_add(json_t *cases)
{
    json_t *specials = json_array();
    json_t *census = json_object();
    FOR_EACH_ITEM (entry, i, cases) {
        json_array_append_new(specials, without_defaults(json_object_get(entry, "case")));
        add_own_names(entry, json_array_get(specials, i));
        count_in(census, entry, json_array_get(specials, i));
    }
    FOR_EACH_ITEM (entry, i, cases)
        add_title(census, entry, json_array_get(specials, i));
    json_decref(census);
    json_decref(specials);
}
