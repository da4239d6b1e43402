#include "spec/spec.h"

#include "base/random.h"
#include "base/suggest.h"
#include "spec/expand.h"
#include "spec/expect.h"
#include "spec/naming.h"
#include "spec/presets.h"
#include "spec/value.h"

#include <stdio.h>

static const struct setting label_setting = {
    .name = "label", .type = TYPE_TEXT, .min = 1, .max = 200};

/* One object of case settings: the top level, or an entry of `cases`. */
struct level {
    const json_t *input;
    const char *prefix; /* of its fields in messages; empty at the top */
    const json_t *names;
    struct error *error;
};

struct field {
    char text[96];
};

static struct field field_of(const struct level *level, const char *key)
{
    struct field field;
    snprintf(field.text, sizeof field.text, "%s%s", level->prefix, key);
    return field;
}

static int refuse_key(const struct level *level, const char *key, const json_t *known)
{
    struct field field = field_of(level, key);
    if (setting_find(key))
        return error_at(level->error, ERROR_INVALID, field.text,
                        "%s applies to the whole job; move it out of \"cases\".", key);
    if (string_is(key, "label"))
        return error_at(level->error, ERROR_INVALID, field.text,
                        "label belongs in an entry of \"cases\"; the job's own title is \"name\".");
    return suggest_error(level->error, ERROR_INVALID, field.text, key, "a setting", known);
}

static int check_keys(const struct level *level)
{
    bool top = !*level->prefix;
    json_t *known = top ? json_array() : json_pack("[s]", "label");
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (top || !setting->of_job)
            json_array_append_new(known, json_string(setting->name));

    int result = 0;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)level->input, key, value)
        if (!result && !json_has_text(known, key))
            result = refuse_key(level, key, known);
    json_decref(known);
    return result;
}

static bool is_sweep(const struct setting *setting, const json_t *input)
{
    const json_t *list = setting->type == TYPE_SIZE_SET ? json_array_get(input, 0) : input;
    return json_is_array(list);
}

/* The distinct values that a case setting takes. */
static json_t *parse_axis(const struct level *level, const struct setting *setting,
                          const json_t *input)
{
    struct field field = field_of(level, setting->name);
    if (!is_sweep(setting, input))
        return json_pack("[o]",
                         value_parse(setting, input, field.text, level->names, level->error));
    if (!json_array_size(input) || json_array_size(input) > SPEC_MAX_CASES) {
        error_at(level->error, ERROR_INVALID, field.text, "%s lists %zu values; give 1 to %d.",
                 field.text, json_array_size(input), SPEC_MAX_CASES);
        return NULL;
    }
    json_t *axis = json_array();
    FOR_EACH_ITEM (item, i, input) {
        char place[sizeof level->error->field];
        snprintf(place, sizeof place, "%s[%zu]", field.text, i);
        json_t *value = value_parse(setting, item, place, level->names, level->error);
        if (!value) {
            json_decref(axis);
            return NULL;
        }
        if (!json_has_item(axis, value))
            json_array_append(axis, value);
        json_decref(value);
    }
    return axis;
}

/* Lays the level's case settings over `axes`. */
static int parse_axes(const struct level *level, json_t *axes)
{
    if (check_keys(level))
        return -1;
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        const json_t *input = json_get_given(level->input, setting->name);
        bool rival_given = setting->replaces && json_get_given(level->input, setting->replaces);
        if (rival_given && input)
            return error_at(level->error, ERROR_INVALID, field_of(level, setting->name).text,
                            "%s and %s say the same thing; give only one of them.", setting->name,
                            setting->replaces);
        if (rival_given)
            json_object_del(axes, setting->name);
        if (!input)
            continue;
        if (setting->replaces)
            json_object_del(axes, setting->replaces);
        if (json_object_set_new(axes, setting->name, parse_axis(level, setting, input)))
            return -1;
    }
    return 0;
}

static int parse_job_settings(const struct level *top, json_t *settings)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (!setting->of_job || setting->type == TYPE_CASES || setting->type == TYPE_CLAIMS)
            continue;
        const json_t *input = json_get_given(top->input, setting->name);
        json_t *value = input ? value_parse(setting, input, setting->name, top->names, top->error)
                              : value_default(setting, NULL);
        if (input && !value)
            return -1;
        json_object_set_new(settings, setting->name, value ? value : json_null());
    }
    if (!json_get_given(settings, "seed"))
        json_set_integer(settings, "seed", (uint32_t)random_from_system());
    return 0;
}

/* What is done to each entry of a preset. */
struct adjustment {
    double scale;
    const struct level *overrides; /* the user's top level, or NULL */
    bool keeps_other_runtimes;
};

static int adjust(json_t *axes, const struct adjustment *adjustment)
{
    presets_scale(axes, adjustment->scale);
    if (!adjustment->overrides)
        return 0;
    json_t *runtime = json_incref(json_object_get(axes, "runtime"));
    int result = parse_axes(adjustment->overrides, axes);
    if (adjustment->keeps_other_runtimes && !runtime)
        json_object_del(axes, "runtime");
    else if (adjustment->keeps_other_runtimes && !json_has_text(runtime, "node"))
        json_object_set(axes, "runtime", runtime);
    json_decref(runtime);
    return result;
}

static int expand_entry(struct expansion *expansion, const struct level *entry, json_t *top_axes,
                        const struct adjustment *adjustment)
{
    if (!json_is_object(entry->input))
        return error_at(
            entry->error, ERROR_INVALID, "cases",
            "Each entry of cases must be an object, such as {\"strategy\": \"async\"}.");
    const json_t *label_input = json_get_given(entry->input, "label");
    json_t *label = label_input ? value_parse(&label_setting, label_input,
                                              field_of(entry, "label").text, NULL, entry->error)
                                : json_null();
    json_t *axes = json_copy(top_axes);
    bool failed = !label || parse_axes(entry, axes) || (adjustment && adjust(axes, adjustment)) ||
                  expansion_add(expansion, axes, label);
    json_decref(axes);
    json_decref(label);
    return failed ? -1 : 0;
}

static int expand_entries(struct expansion *expansion, const struct level *top, json_t *axes,
                          const struct adjustment *adjustment)
{
    const json_t *entries = json_get_given(top->input, "cases");
    if (!entries)
        return expansion_add(expansion, axes, json_null());
    if (!json_array_size(entries))
        return error_at(top->error, ERROR_INVALID, "cases",
                        "cases must be a list of at least one object; or leave it out.");
    FOR_EACH_ITEM (input, i, entries) {
        char prefix[32];
        snprintf(prefix, sizeof prefix, "cases[%zu].", i);
        if (expand_entry(expansion, &(struct level){input, prefix, top->names, top->error}, axes,
                         adjustment))
            return -1;
    }
    return 0;
}

/* The cases of a spec with a preset. Its own `cases` replace the preset's and, being the user's,
 * override rather than being overridden. */
static int expand_preset(struct expansion *expansion, const struct level *preset,
                         const struct adjustment *adjustment)
{
    const struct level *user = adjustment->overrides;
    json_t *axes = json_object();
    int failed = parse_axes(preset, axes);
    if (!failed && user && json_get_given(user->input, "cases"))
        failed = adjust(axes, &(struct adjustment){adjustment->scale, user, false}) ||
                 expand_entries(expansion, user, axes, NULL);
    else if (!failed)
        failed = expand_entries(expansion, preset, axes, adjustment);
    json_decref(axes);
    return failed ? -1 : 0;
}

static int expand_spec(struct expansion *expansion, const struct level *top, const json_t *preset,
                       double scale)
{
    if (preset)
        return expand_preset(expansion, &(struct level){preset, "", top->names, top->error},
                             &(struct adjustment){scale, top, presets_use_node(preset)});
    if (scale != 1)
        return error_at(top->error, ERROR_INVALID, "scale",
                        "scale applies to a preset; name one, or write the sizes that you want.");
    json_t *axes = json_object();
    bool failed = parse_axes(top, axes) || expand_entries(expansion, top, axes, NULL);
    json_decref(axes);
    return failed ? -1 : 0;
}

static json_t *plan_claims(const struct level *top, const json_t *preset, const json_t *cases)
{
    const json_t *own = json_get_given(top->input, "expect");
    if (own || !preset)
        return expect_plan(own, cases, NULL, top->error);
    struct expansion original;
    expansion_init(&original, top->error);
    json_t *claims =
        expand_preset(&original, &(struct level){preset, "", top->names, top->error},
                      &(struct adjustment){.scale = 1})
            ? NULL
            : expect_plan(json_get_given(preset, "expect"), cases, original.cases, top->error);
    expansion_fini(&original);
    return claims;
}

/* Gives the preset's spec, if one is named, in `preset`. */
static int settle_job_settings(const struct level *top, json_t *settings, json_t **preset)
{
    if (check_keys(top) || parse_job_settings(top, settings))
        return -1;
    *preset = presets_dup_spec(json_get_text(settings, "preset"));
    const char *key;
    json_t *value;
    json_object_foreach (*preset, key, value)
        if (json_object_get(settings, key) && !json_get_given(top->input, key))
            json_object_set(settings, key, value);
    return 0;
}

json_t *spec_plan(const json_t *spec, const json_t *names, struct error *error)
{
    const struct level top = {spec, "", names, error};
    json_t *settings = json_object();
    json_t *preset = NULL;
    json_t *plan = NULL;
    struct expansion expansion;
    expansion_init(&expansion, error);

    if (!settle_job_settings(&top, settings, &preset) &&
        !expand_spec(&expansion, &top, preset, json_get_number(settings, "scale"))) {
        expansion_note_left_out(&expansion);
        FOR_EACH_ITEM (entry, i, expansion.cases)
            if (json_get_number(settings, "scale") != 1 &&
                json_get_text(json_object_get(entry, "case"), "corpus"))
                json_add_note(expansion.notes, "scale does not change a corpus");
        naming_add(expansion.cases);
        plan = json_pack("{s:O, s:O, s:O, s:o}", "settings", settings, "cases", expansion.cases,
                         "notes", expansion.notes, "claims",
                         plan_claims(&top, preset, expansion.cases));
    }
    expansion_fini(&expansion);
    json_decref(preset);
    json_decref(settings);
    return plan;
}

json_t *spec_job_settings(const json_t *spec, struct error *error)
{
    json_t *settings = json_object();
    if (parse_job_settings(&(struct level){spec, "", NULL, error}, settings) == 0)
        return settings;
    json_decref(settings);
    return NULL;
}
