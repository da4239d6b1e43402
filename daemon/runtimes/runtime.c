#include "runtimes/runtime.h"

#define RUNTIME(name) extern const struct runtime_type name##_runtime_type;
#include "runtimes/list.def"
#undef RUNTIME

const struct runtime_type *const runtime_types[] = {
#define RUNTIME(name) &name##_runtime_type,
#include "runtimes/list.def"
    NULL,
};

const struct runtime_type *runtime_type_of(const char *name)
{
    const struct runtime_type *configurable = runtime_types[0];
    for (const struct runtime_type *const *type = runtime_types; *type; type++) {
        if (string_is((*type)->name, name))
            return *type;
        if ((*type)->version_starts && !configurable->version_starts)
            configurable = *type;
    }
    return configurable;
}

const struct runtime_type *runtime_type_among(struct map kinds, const char *name)
{
    const char *kind = map_get_text(kinds, name);
    return runtime_type_of(kind ? kind : name);
}

const struct runtime_type *case_runtime(const struct bench_case *bench)
{
    return runtime_type_of(bench->runtime_kind ? bench->runtime_kind : bench->runtime);
}

const struct strategy_info *runtime_strategies(const struct runtime_type *runtime,
                                               const struct workload_type *workload)
{
    static const struct strategy_info none = {0};
    if (!runtime->workloads)
        return workload->native_strategies;
    for (const struct runtime_workload *entry = runtime->workloads; entry->workload; entry++)
        if (string_is(entry->workload, workload->name))
            return entry->strategies;
    return &none;
}

struct strings strategy_names(struct arena *arena, const struct runtime_type *runtime,
                              const struct workload_type *workload)
{
    struct strings names = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++) {
        for (const struct workload_type *const *each = workloads; *each; each++) {
            bool wanted = (!runtime || *type == runtime) && (!workload || *each == workload);
            const struct strategy_info *info = runtime_strategies(*type, *each);
            for (; wanted && info->name; info++)
                strings_add_once(arena, &names, info->name);
        }
    }
    return names;
}

const struct strategy_info *case_strategy(const struct bench_case *bench)
{
    const struct workload_type *workload = workload_find(bench->workload);
    if (!workload)
        return NULL;
    const struct strategy_info *info = runtime_strategies(case_runtime(bench), workload);
    while (info->name && !string_is(info->name, bench->strategy))
        info++;
    return info->name ? info : NULL;
}

unsigned case_traits(const struct bench_case *bench)
{
    const struct workload_type *workload = workload_find(bench->workload);
    const struct strategy_info *strategy = case_strategy(bench);
    unsigned traits = case_runtime(bench)->traits | (workload ? workload->traits : 0) |
                      (strategy ? strategy->traits : 0);
    return workload && workload->adjust_traits ? workload->adjust_traits(bench, traits) : traits;
}
