/* BRIDGE: the whole file. */
#include "analysis/differences.h"

#include "spec/value.h"

#include <math.h>

/* The memory that the kernel reports moves a little from boot to boot. */
#define SAME_MEMORY 0.02

static void note_if_different(json_t *found, const char *name, json_t *from, json_t *to)
{
    from = from ? from : json_null();
    to = to ? to : json_null();
    if (!json_equal(from, to))
        json_object_set_new(found, name, json_pack("{s:O, s:O}", "from", from, "to", to));
}

json_t *differences_in_settings(const json_t *base_case, const json_t *other_case)
{
    json_t *found = json_object();
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        json_t *from = json_object_get(base_case, setting->name);
        json_t *to = json_object_get(other_case, setting->name);
        if ((from && to) || !value_is_default(setting, from ? base_case : other_case))
            note_if_different(found, setting->name, from, to);
    }
    return found;
}

static void compare_members(json_t *found, const json_t *base, const json_t *other,
                            const char *names)
{
    json_t *list = json_words(names);
    FOR_EACH_ITEM (item, i, list) {
        const char *name = json_string_value(item);
        note_if_different(found, name, json_object_get(base, name), json_object_get(other, name));
    }
    json_decref(list);
}

static bool same_setting(const json_t *base, const json_t *other, const char *name)
{
    const json_t *first = json_object_get(json_object_get(base, "case"), name);
    return first ? json_equal(first, json_object_get(json_object_get(other, "case"), name))
                 : json_get_text(base, "source") && json_get_text(other, "source");
}

static void compare_versions(json_t *found, const json_t *before, const json_t *after)
{
    const char *name;
    json_t *version;
    json_object_foreach ((json_t *)before, name, version)
        if (json_object_get(after, name))
            note_if_different(found, name, version, json_object_get(after, name));
}

static json_t *missed_cache(const json_t *run)
{
    const json_t *achieved = json_object_get(json_object_get(run, "cache"), "achieved");
    return json_boolean(json_is_false(achieved));
}

json_t *differences_in_conditions(const json_t *base, const json_t *other)
{
    const json_t *before = json_object_get(base, "conditions");
    const json_t *after = json_object_get(other, "conditions");
    json_t *found = json_object();
    compare_members(found, base, other, "machine shared interrupted");
    compare_members(found, before, after,
                    "cpu architecture cores kernel governor transparent_huge_pages source path");
    if (fabs(json_get_number(after, "memory_bytes") / json_get_number(before, "memory_bytes") - 1) >
        SAME_MEMORY)
        compare_members(found, before, after, "memory_bytes");
    if (same_setting(base, other, "target"))
        compare_members(found, json_object_get(before, "disk"), json_object_get(after, "disk"),
                        "file_system device model mount_options");
    if (same_setting(base, other, "runtime"))
        compare_versions(found, json_object_get(before, "versions"),
                         json_object_get(after, "versions"));
    note_if_different(found, "cache_missed", missed_cache(base), missed_cache(other));
    /* With the same name, other bytes mean that a corpus changed. */
    if (json_text_is(base, "name", json_get_text(other, "name")) && !json_get_text(base, "source"))
        compare_members(found, base, other, "bytes chosen");
    return found;
}

void differences_describe(json_t *row, const json_t *base, const json_t *other)
{
    json_t *settings =
        differences_in_settings(json_object_get(base, "case"), json_object_get(other, "case"));
    json_t *conditions = differences_in_conditions(base, other);
    json_t *all = json_keys(settings);
    json_object_set_new(row, "differences", json_keys(settings));
    json_object_set_new(row, "condition_differences", json_keys(conditions));
    json_array_extend(all, json_object_get(row, "condition_differences"));

    bool confounded = json_array_size(all) > 1;
    struct text note = {0};
    text_add_joined(&note, all, ", ");
    if (note.length)
        text_add(&note, confounded ? " differ, so the gap cannot be put down to any one of them"
                                   : " differs");
    json_object_set_new(row, "confounded", json_boolean(confounded));
    json_set_text(row, "note", note.data);
    text_fini(&note);
    json_decref(all);
    json_decref(conditions);
    json_decref(settings);
}

static void add_value(struct text *out, const char *name, const json_t *value)
{
    const struct setting *setting = setting_find(name);
    if (json_is_null(value))
        text_add(out, "unset");
    else if (setting)
        value_format(out, setting, value);
    else if (json_is_string(value))
        text_add(out, json_string_value(value));
    else
        text_add_json(out, value, JSON_COMPACT);
}

void differences_add_text(struct text *out, const json_t *differences)
{
    const char *separator = "";
    const char *name;
    json_t *change;
    json_object_foreach ((json_t *)differences, name, change) {
        text_addf(out, "%s%s from ", separator, name);
        add_value(out, name, json_object_get(change, "from"));
        text_add(out, " to ");
        add_value(out, name, json_object_get(change, "to"));
        separator = ", ";
    }
}
