#include "spec/expand.h"

#include "spec/rules.h"
#include "spec/value.h"

void expansion_init(struct expansion *expansion, struct error *error)
{
    *expansion = (struct expansion){
        .cases = json_array(), .notes = json_array(), .left_out = json_object(), .error = error};
}

void expansion_fini(struct expansion *expansion)
{
    json_decref(expansion->cases);
    json_decref(expansion->notes);
    json_decref(expansion->left_out);
}

static void remember_left_out(struct expansion *expansion, const struct setting *setting,
                              const json_t *settings)
{
    const char *name = setting->name;
    if (!json_object_get(expansion->left_out, name))
        json_object_set_new(expansion->left_out, name, json_array());
    json_t *places = json_object_get(expansion->left_out, name);
    const char *strategy = json_get_text(settings, "strategy");
    if (!setting_suits_workload(setting, settings))
        json_add_note(places, "%s", json_get_text(settings, "workload"));
    else if (json_text_is(settings, "runtime", "native"))
        json_add_note(places, "%s", strategy);
    else
        json_add_note(places, "%s %s", json_get_text(settings, "runtime"), strategy);
}

void expansion_note_left_out(struct expansion *expansion)
{
    const char *name;
    json_t *strategies;
    json_object_foreach (expansion->left_out, name, strategies) {
        struct text list = {0};
        text_add_joined(&list, strategies, ", ");
        json_add_note(expansion->notes, "%s is left out where it is irrelevant: %s", name,
                      text_get(&list));
        text_fini(&list);
    }
}

static bool repeats_a_case(const struct expansion *expansion, const json_t *settings)
{
    struct text key = {0};
    text_add_json(&key, settings, JSON_COMPACT | JSON_SORT_KEYS);
    bool repeats = json_object_get(expansion->seen_in_entry, text_get(&key));
    json_object_set_new(expansion->seen_in_entry, text_get(&key), json_true());
    text_fini(&key);
    return repeats;
}

static int add_case(struct expansion *expansion, const json_t *combination, json_t *label)
{
    if (++expansion->combinations > SPEC_MAX_CASES)
        return error_at(expansion->error, ERROR_INVALID, "cases",
                        "The lists multiply to more than %d cases; shorten them, or split the job.",
                        SPEC_MAX_CASES);
    expansion->sizes += json_array_size(json_object_get(combination, "file_sizes"));
    if (expansion->sizes > SPEC_MAX_SIZES_IN_ALL)
        return error_at(expansion->error, ERROR_INVALID, "file_sizes",
                        "The cases list more than %d sizes together; use copies, or split the job.",
                        SPEC_MAX_SIZES_IN_ALL);
    json_t *settings = rules_complete(combination, expansion->notes, expansion->error);
    if (!settings)
        return -1;
    if (!repeats_a_case(expansion, settings))
        json_array_append_new(expansion->cases,
                              json_pack("{s:O, s:O, s:o*}", "case", settings, "label", label,
                                        "unsupported", rules_conflict(settings)));
    json_decref(settings);
    return 0;
}

/* Recursion is as deep as the table of settings is long. */
static int walk(struct expansion *expansion, const json_t *axes, json_t *label,
                const struct setting *setting, json_t *combination)
{
    if (setting->of_job)
        return add_case(expansion, combination, label);

    json_t *axis = json_incref(json_object_get(axes, setting->name));
    if (!setting_applies(setting, combination)) {
        if (axis)
            remember_left_out(expansion, setting, combination);
        json_decref(axis);
        axis = NULL;
    } else if (!axis) {
        axis = json_pack("[o]", value_default(setting, combination));
    }
    if (!axis)
        return walk(expansion, axes, label, setting + 1, combination);

    int result = 0;
    for (size_t i = 0; !result && i < json_array_size(axis); i++) {
        json_object_set(combination, setting->name, json_array_get(axis, i));
        result = walk(expansion, axes, label, setting + 1, combination);
    }
    json_object_del(combination, setting->name);
    json_decref(axis);
    return result;
}

int expansion_add(struct expansion *expansion, const json_t *axes, json_t *label)
{
    json_t *combination = json_object();
    expansion->seen_in_entry = json_object();
    int result = walk(expansion, axes, label, setting_table, combination);
    json_decref(expansion->seen_in_entry);
    json_decref(combination);
    return result;
}
