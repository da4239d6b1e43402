#include "spec/strategies.h"

const struct strategy_info strategies[] = {
#define STRATEGY(workload, name, traits, summary) {"native", #workload, #name, traits, summary},
#include "spec/native_strategies.def"
    {0},
};

const char *runtime_family(const char *runtime)
{
    return runtime;
}

static bool belongs_to(const struct strategy_info *info, const char *family, const char *workload)
{
    return (!family || string_is(info->family, family)) &&
           (!workload || string_is(info->workload, workload));
}

const struct strategy_info *strategy_of(const json_t *settings)
{
    const char *family = runtime_family(json_get_text(settings, "runtime"));
    const char *workload = json_get_text(settings, "workload");
    for (const struct strategy_info *info = strategies; info->name; info++)
        if (belongs_to(info, family, workload) && json_text_is(settings, "strategy", info->name))
            return info;
    return NULL;
}

bool strategy_has(const json_t *settings, enum trait trait)
{
    const struct strategy_info *info = strategy_of(settings);
    return info && info->traits & trait;
}

json_t *strategy_names(const char *family, const char *workload)
{
    json_t *names = json_array();
    for (const struct strategy_info *info = strategies; info->name; info++)
        if (belongs_to(info, family, workload) && !json_has_text(names, info->name))
            json_array_append_new(names, json_string(info->name));
    return names;
}
