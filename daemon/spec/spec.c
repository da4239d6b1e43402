#include "spec/spec.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/units.h"
#include "runtimes/runtime.h"
#include "spec/expand.h"

#include <math.h>

static const struct setting label_setting = {
    .name = "label", .type = TYPE_TEXT, .min = 1, .max = 200};

/* One object of settings: the top level of a spec, or an entry of `cases`. */
struct level {
    struct arena *arena;
    struct map input;
    const char *prefix; /* of its fields in messages; empty at the top */
    const struct offers *names;
    struct error *error;
};

static const char *field_of(const struct level *level, const char *key)
{
    return arena_printf(level->arena, "%s%s", level->prefix, key);
}

static int check_keys(const struct level *level)
{
    bool top = !*level->prefix;
    struct strings known = strings_from_words(level->arena, top ? NULL : label_setting.name);
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        LIST_ADD(level->arena, &known, setting->name);
    for (const struct setting *setting = job_setting_table(); top && setting->name; setting++)
        LIST_ADD(level->arena, &known, setting->name);

    FOR_EACH (given, level->input) {
        if (strings_has(known, given->name))
            continue;
        const char *field = field_of(level, given->name);
        if (setting_find(given->name))
            return error_at(level->error, ERROR_INVALID, field,
                            "%s applies to the whole job; move it out of \"cases\".", given->name);
        if (string_is(given->name, label_setting.name))
            return error_at(
                level->error, ERROR_INVALID, field,
                "label belongs in an entry of \"cases\"; the job's own title is \"name\".");
        if (setting_for_fio_word(given->name))
            return error_at(level->error, ERROR_INVALID, field,
                            "\"%s\" is not a setting, but fio's word. Did you mean %s? POST "
                            "/jobs?from=fio takes a fio job as it is.",
                            given->name, setting_for_fio_word(given->name));
        return suggest_error(level->error, ERROR_INVALID, field, given->name, "a setting", known);
    }
    return 0;
}

/* An axis is the list of distinct values that a case setting takes. */
static int parse_axis(const struct level *level, const struct setting *setting, struct value input,
                      struct map *axes)
{
    const char *field = field_of(level, setting->name);
    struct values inputs = value_list(input);
    /* A plain list of sizes is one set. Only a list of lists sweeps. */
    bool sweeps = setting->type == TYPE_SIZE_SET
                      ? inputs.count && inputs.items[0].kind == VALUE_LIST
                      : input.kind == VALUE_LIST;
    if (!sweeps)
        inputs = (struct values){.items = &input, .count = 1};
    if (setting->type == TYPE_VARIABLES)
        inputs = variables_expand(level->arena, inputs);
    if (!inputs.count || inputs.count > SPEC_MAX_CASES)
        return error_at(level->error, ERROR_INVALID, field, "%s lists %zu values; give 1 to %d.",
                        field, inputs.count, SPEC_MAX_CASES);
    struct values axis = {0};
    for (size_t i = 0; i < inputs.count; i++) {
        struct value value;
        const char *place = sweeps ? arena_printf(level->arena, "%s[%zu]", field, i) : field;
        if (setting_parse(level->arena, setting, inputs.items[i], place, level->names, &value,
                          level->error))
            return -1;
        /* A revision against itself shows the noise, so the repeat gets another name for it. */
        if (setting->type == TYPE_REVISION && values_has(axis, value))
            value = value_of_text(arena_printf(level->arena, "%s~0", value.text));
        if (!values_has(axis, value))
            LIST_ADD(level->arena, &axis, value);
    }
    map_remove(axes, setting->replaces);
    map_set(level->arena, axes, setting->name, value_of_list(axis));
    return 0;
}

/* Lays the level's case settings over `axes`. */
static int parse_axes(const struct level *level, struct map *axes)
{
    if (check_keys(level))
        return -1;
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        struct value input = map_get(level->input, setting->name);
        bool rival_given = map_get(level->input, setting->replaces).kind;
        if (rival_given && input.kind)
            return error_at(level->error, ERROR_INVALID, field_of(level, setting->name),
                            "%s and %s say the same thing; give only one of them.", setting->name,
                            setting->replaces);
        if (rival_given)
            map_remove(axes, setting->name);
        if (input.kind && parse_axis(level, setting, input, axes))
            return -1;
    }
    return 0;
}

/* A size that is already below the floor stays, since its experiment is about tiny files. */
static struct value scaled(struct arena *arena, struct value value, const struct setting *setting,
                           double factor)
{
    if (value.kind == VALUE_INTEGER)
        return value_of_integer(clamp(llround((double)value.integer * factor),
                                      smaller(value.integer, setting->scales_down_to),
                                      setting->max));
    int64_t ns;
    if (value.kind == VALUE_TEXT && !units_parse_duration(value.text, &ns)) {
        ns = round_up(scaled(arena, value_of_integer(ns), setting, factor).integer, MILLISECOND);
        return value_of_text(arena_strdup(arena, units_duration_exact(ns).text));
    }
    struct values list = {0};
    FOR_EACH (item, value_list(value))
        LIST_ADD(arena, &list, scaled(arena, *item, setting, factor));
    return value_of_list(list);
}

static bool is_configurable(struct value runtime)
{
    return value_text(runtime) && runtime_type_of(runtime.text)->version_starts;
}

static bool has_configurable_runtime(struct map preset)
{
    FOR_EACH (entry, value_list(map_get(preset, "cases")))
        if (is_configurable(map_get(value_map(*entry), "runtime")))
            return true;
    return is_configurable(map_get(preset, "runtime"));
}

/* What is done to each entry of a preset. */
struct adjustment {
    double scale;
    const struct level *overrides; /* the user's top level, or NULL */
    /* The user's `runtime` replaces only one such as `node`, and the preset's others stay. */
    bool keeps_fixed_runtimes;
    bool for_runtimes_present;
};

static int adjust(struct arena *arena, struct map *axes, const struct adjustment *adjustment)
{
    FOR_EACH (axis, *axes) {
        const struct setting *setting = setting_find(axis->name);
        if (setting->scales_down_to)
            axis->value = scaled(arena, axis->value, setting, adjustment->scale);
    }
    struct value runtimes = map_get(*axes, "runtime");
    bool keeps_runtime = adjustment->keeps_fixed_runtimes;
    FOR_EACH (runtime, value_list(runtimes))
        keeps_runtime &= !is_configurable(*runtime);
    if (adjustment->overrides && parse_axes(adjustment->overrides, axes))
        return -1;
    if (keeps_runtime)
        map_set(arena, axes, "runtime", runtimes);
    return 0;
}

/* An entry's runtime becomes all the working programs of its kind, or those of them that the user
 * chose. Returns whether there is any. */
static bool choose_runtimes(struct expansion *expansion, const struct level *user, const char *kind,
                            struct map *axes)
{
    struct map asked = {0};
    struct strings candidates = user->names ? user->names->working_runtimes : (struct strings){0};
    if (!parse_axes(user, &asked) && map_find(asked, "runtime")) {
        candidates = (struct strings){0};
        FOR_EACH (name, value_list(map_get(asked, "runtime")))
            LIST_ADD(user->arena, &candidates, name->text);
    } else if (!candidates.count) {
        candidates = strings_from_words(user->arena, kind);
    }
    const struct runtime_type *type = runtime_type_of(kind);
    struct values chosen = {0};
    FOR_EACH (name, candidates)
        if (runtime_type_among(expansion->runtime_kinds, *name) == type)
            LIST_ADD(user->arena, &chosen, value_of_text(*name));
    map_set(user->arena, axes, "runtime", value_of_list(chosen));
    if (!chosen.count && type->missing_help && !map_find(asked, "runtime"))
        strings_add_once(user->arena, &expansion->notes, type->missing_help);
    return chosen.count;
}

/* Only a preset has an adjustment. The user's own `cases` replace the preset's, and the top level
 * does not override them. */
static int expand_level(struct expansion *expansion, const struct level *top,
                        const struct adjustment *adjustment)
{
    struct arena *arena = top->arena;
    struct map top_axes = {0};
    if (parse_axes(top, &top_axes))
        return -1;
    if (adjustment && adjustment->overrides &&
        map_get(adjustment->overrides->input, "cases").kind) {
        top = adjustment->overrides;
        if (adjust(arena, &top_axes, &(struct adjustment){adjustment->scale, .overrides = top}))
            return -1;
        adjustment = NULL;
    }
    struct value entries = map_get(top->input, "cases");
    if (!entries.kind && adjustment && adjust(arena, &top_axes, adjustment))
        return -1;
    if (!entries.kind)
        return expansion_add(expansion, top_axes, NULL);
    if (!value_list(entries).count)
        return error_at(top->error, ERROR_INVALID, "cases",
                        "cases must be a list of at least one object; or leave it out.");
    for (size_t i = 0; i < entries.list.count; i++) {
        if (entries.list.items[i].kind != VALUE_MAP)
            return error_at(
                top->error, ERROR_INVALID, "cases",
                "Each entry of cases must be an object, such as {\"strategy\": \"async\"}.");
        struct level entry = {arena, entries.list.items[i].map,
                              arena_printf(arena, "cases[%zu].", i), top->names, top->error};
        struct value label = map_get(entry.input, label_setting.name);
        struct map axes = {0};
        map_update(arena, &axes, top_axes);
        if ((label.kind && setting_parse(arena, &label_setting, label, field_of(&entry, "label"),
                                         NULL, &label, top->error)) ||
            parse_axes(&entry, &axes) || (adjustment && adjust(arena, &axes, adjustment)))
            return -1;
        if (adjustment && adjustment->for_runtimes_present &&
            !choose_runtimes(expansion, adjustment->overrides, map_get_text(entry.input, "runtime"),
                             &axes))
            continue;
        if (expansion_add(expansion, axes, value_text(label)))
            return -1;
    }
    return 0;
}

int spec_job_settings(struct arena *arena, struct map spec, struct job_settings *settings,
                      struct error *error)
{
    struct map parsed = {0};
    struct map preset = {0};
    for (const struct setting *setting = job_setting_table(); setting->name; setting++) {
        if (setting->type == TYPE_CASES || setting->type == TYPE_CLAIMS)
            continue;
        struct value value = map_get(spec, setting->name);
        if (value.kind && setting_parse(arena, setting, value, setting->name, NULL, &value, error))
            return -1;
        if (setting->type == TYPE_PRESET)
            preset = presets_find(arena, value_text(value)).spec;
        value = value.kind ? value : map_get(preset, setting->name);
        if (value.kind || !setting->optional)
            map_set(arena, &parsed, setting->name, value.kind ? value : setting->fallback);
    }
    if (!map_get(parsed, "seed").kind)
        map_set(arena, &parsed, "seed", value_of_integer((uint32_t)random_from_system()));
    record_from_map(arena, &job_settings_type, settings, parsed);
    return 0;
}

void spec_note_meta(struct arena *arena, const struct job_settings *settings, struct strings *notes)
{
    if (map_find(settings->meta, "branch") && !settings->origin.branch)
        strings_add_once(arena, notes, META_BRANCH_NOTE);
}

/* Nobody wants the default limit to cut off the samples that they asked for. */
static void make_time_for_samples(struct arena *arena, struct map spec, struct plan *plan)
{
    struct job_settings *settings = &plan->settings;
    double timed_ns = 0;
    FOR_EACH (planned, plan->cases) {
        const struct bench_case *bench = &planned->bench;
        int64_t samples = bench->steady_state      ? MAX_STEADY_ROUNDS
                          : settings->samples_word ? MIN_AUTO_SAMPLES
                                                   : settings->samples;
        timed_ns += (double)samples * (double)case_planned_duration(bench);
    }
    const struct setting *limit = setting_find("max_duration");
    bool given = map_get(spec, limit->name).kind;
    if (given && timed_ns > (double)settings->max_duration_ns)
        strings_add_note(arena, &plan->notes,
                         "the samples may take %s, so max_duration may end the job before they do",
                         units_duration(timed_ns).text);
    if (given || 2 * timed_ns <= (double)settings->max_duration_ns)
        return;
    int64_t needed_ns =
        (int64_t)fmin((double)settings->max_duration_ns + timed_ns, (double)limit->max);
    job_settings_set(
        arena, settings, limit->name,
        value_of_text(arena_strdup(arena, units_duration_exact(round_up(needed_ns, MINUTE)).text)));
}

static bool any_runs_code(struct planned_cases cases)
{
    FOR_EACH (planned, cases)
        if (case_traits(&planned->bench) & TRAIT_RUNS_CODE)
            return true;
    return false;
}

static int check_code(const struct job_settings *settings, struct planned_cases cases,
                      struct error *error)
{
    if (!any_runs_code(cases))
        return 0;
    if (!settings->exclusive || settings->together)
        return error_at(error, ERROR_INVALID, settings->together ? "together" : "exclusive",
                        "A job that runs a project's code has its machine to itself, so that no "
                        "build disturbs a sample; leave %s out.",
                        settings->together ? "together" : "exclusive");
    if (settings->origin.commit)
        return error_at(error, ERROR_INVALID, "commit",
                        "commit only labels results. To say which code runs, give revision.");
    return 0;
}

bool plan_runs_code(const struct plan *plan)
{
    return any_runs_code(plan->cases);
}

bool spec_runs_code(struct map spec)
{
    LOCAL_ARENA(arena);
    struct plan plan;
    return !spec_plan(&arena, spec, NULL, &plan, &(struct error){0}) && plan_runs_code(&plan);
}

int spec_plan(struct arena *arena, struct map spec, const struct offers *names, struct plan *plan,
              struct error *error)
{
    const struct level top = {arena, spec, "", names, error};
    struct expansion expansion = {arena, error, spec,
                                  .runtime_kinds = names ? names->runtime_kinds : (struct map){0}};
    record_init(&plan_type, plan);
    if (check_keys(&top) || spec_job_settings(arena, spec, &plan->settings, error))
        return -1;
    struct preset found = presets_find(arena, plan->settings.preset);
    const struct level preset = {arena, found.spec, "", names, error};
    struct adjustment adjustment = {plan->settings.scale, &top,
                                    has_configurable_runtime(preset.input),
                                    found.for_runtimes_present};
    if (!preset.input.count && plan->settings.scale != 1)
        return error_at(error, ERROR_INVALID, "scale",
                        "scale applies to a preset; name one, or write the sizes that you want.");
    if (preset.input.count ? expand_level(&expansion, &preset, &adjustment)
                           : expand_level(&expansion, &top, NULL))
        return -1;
    if (check_alongside(expansion.cases, error) ||
        check_together(&plan->settings, expansion.cases, error) ||
        check_code(&plan->settings, expansion.cases, error))
        return -1;
    expansion_finish(&expansion);
    FOR_EACH (planned, expansion.cases)
        if (plan->settings.scale != 1 && planned->bench.corpus)
            strings_add_once(arena, &expansion.notes, "scale does not change a corpus");
    plan->cases = expansion.cases;
    plan->notes = expansion.notes;
    spec_note_meta(arena, &plan->settings, &plan->notes);
    make_time_for_samples(arena, spec, plan);

    struct value expect = map_get(spec, "expect");
    struct expansion unaltered = {.arena = arena, .error = error, .spec = spec};
    if (!expect.kind && preset.input.count) {
        expect = map_get(preset.input, "expect");
        if (expand_level(&unaltered, &preset, &(struct adjustment){.scale = 1}))
            return -1;
    }
    if (!expect_plan(&expansion, expect, unaltered.cases, &plan->findings.claims))
        return 0;
    return map_get(spec, "expect").kind ? -1 : error_name_field(error, "preset");
}

int spec_plan_case(struct arena *arena, struct map settings, struct planned_case *planned,
                   struct error *error)
{
    struct expansion expansion = {.arena = arena, .error = error, .spec = settings};
    if (expand_level(&expansion, &(struct level){arena, settings, "", NULL, error}, NULL))
        return -1;
    FOR_EACH (only, expansion.cases) {
        planned->bench = only->bench;
        planned->unsupported = only->unsupported;
    }
    return 0;
}

/* The name under which an object of a spec gives the setting, or NULL. */
static const char *given_name(struct map object, const struct setting *wanted)
{
    for (const struct setting *setting = case_settings(); setting->name; setting++)
        if ((setting == wanted || string_is(setting->replaces, wanted->name)) &&
            map_get(object, setting->name).kind)
            return setting->name;
    return NULL;
}

int spec_locate_field(struct map spec, size_t entry, struct error *error)
{
    const struct setting *setting = setting_find(error->field);
    if (!setting || setting->of_job)
        return -1;
    LOCAL_ARENA(arena);
    struct values entries = value_list(map_get(spec, "cases"));
    const char *name =
        entry < entries.count ? given_name(value_map(entries.items[entry]), setting) : NULL;
    if (name)
        return error_name_field(error, arena_printf(&arena, "cases[%zu].%s", entry, name));
    name = given_name(spec, setting);
    if (!name && map_get(spec, "preset").kind)
        name = setting->scales_down_to && map_get(spec, "scale").kind ? "scale" : "preset";
    return name ? error_name_field(error, name) : -1;
}
