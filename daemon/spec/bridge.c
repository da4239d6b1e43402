/* BRIDGE */
#include "base/units.h"
#include "runtimes/runtime.h"
#include "spec/spec.h"
#include "spec/value.h"

json_t *spec_plan(const json_t *spec, const json_t *names, struct error *error)
{
    struct arena arena = {0};
    struct offers offers;
    struct plan plan;
    record_from_json(&arena, &offers_type, &offers, names);
    json_t *json =
        spec_plan_typed(&arena, value_map(value_from_json(&arena, spec)),
                        json_get_flag(names, SPEC_ANY_NAME) ? NULL : &offers, &plan, error)
            ? NULL
            : record_to_json(&plan_type, &plan, IN_ALL);
    arena_fini(&arena);
    return json;
}

json_t *spec_job_settings(const json_t *spec, struct error *error)
{
    struct arena arena = {0};
    struct job_settings settings;
    json_t *json =
        spec_job_settings_typed(&arena, value_map(value_from_json(&arena, spec)), &settings, error)
            ? NULL
            : record_to_json(&job_settings_type, &settings, IN_ALL);
    arena_fini(&arena);
    return json;
}

json_t *value_parse(const struct setting *setting, const json_t *input, const char *field,
                    const json_t *names, struct error *error)
{
    (void)names;
    struct arena arena = {0};
    struct value value;
    json_t *json =
        setting_parse(&arena, setting, value_from_json(&arena, input), field, NULL, &value, error)
            ? NULL
            : value_to_json(value);
    arena_fini(&arena);
    return json;
}

bool value_is_default(const struct setting *setting, const json_t *settings)
{
    if (!json_object_get(settings, setting->name))
        return true;
    struct arena arena = {0};
    struct bench_case bench;
    record_from_json(&arena, &bench_case_type, &bench, settings);
    bool is_default = setting_is_default(setting, &bench);
    arena_fini(&arena);
    return is_default;
}

void value_format(struct text *out, const struct setting *setting, const json_t *value)
{
    struct arena arena = {0};
    setting_format(out, setting, value_from_json(&arena, value));
    arena_fini(&arena);
}

int64_t value_nanoseconds(const json_t *settings, const char *name)
{
    int64_t nanoseconds = 0;
    units_parse_duration(json_get_text_or(settings, name, "0"), &nanoseconds);
    return nanoseconds;
}

bool strategy_has(const json_t *settings, unsigned traits)
{
    return case_traits(&(struct bench_case){.workload = json_get_text(settings, "workload"),
                                            .runtime = json_get_text(settings, "runtime"),
                                            .strategy = json_get_text(settings, "strategy")}) &
           traits;
}

struct file_totals rules_file_totals(const json_t *settings)
{
    struct arena arena = {0};
    struct bench_case bench;
    record_from_json(&arena, &bench_case_type, &bench, settings);
    struct file_totals totals = case_file_totals(&bench);
    arena_fini(&arena);
    return totals;
}
