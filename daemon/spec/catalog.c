#include "spec/catalog.h"

#include "runtimes/runtime.h"

#define RECORD struct catalog_setting
PRIVATE_RECORD_TYPE(setting_type, "Setting", "One setting of a spec.") = {
    FIELD(name, 0),
    FIELD(scope, 0, "`case` or `job`."),
    FIELD(type, 0),
    FIELD(help, 0),
    FIELD(choices, 0, "The words that it takes."),
    FIELD_NAMED("default", row.fallback, NULLABLE),
    FIELD_NAMED("default_help", row.fallback_help, NULLABLE),
    FIELD_NAMED("applies_to", row.applies_help, NULLABLE),
    FIELD_NAMED("replaces", row.replaces, NULLABLE,
                "The setting that this is another way to give."),
    FIELD(workloads, NULLABLE, "Null when every workload takes it."),
    FIELD(min, OPTIONAL),
    FIELD(max, OPTIONAL),
    FIELD(min_bytes, OPTIONAL),
    FIELD(max_bytes, OPTIONAL),
    FIELD(min_ns, OPTIONAL),
    FIELD(max_ns, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct catalog_strategy
PRIVATE_RECORD_TYPE(strategy_type, "Strategy", "One way to do a workload in a runtime.") = {
    FIELD(name, 0),
    FIELD(workload, 0),
    FIELD(runtime, 0),
    FIELD(summary, 0),
    FIELD(available, 0),
    FIELD(reason, NULLABLE, "Why no machine can run it."),
    {0},
};
#undef RECORD

#define RECORD struct catalog
RECORD_TYPE(catalog_type, "Catalog", "What a spec may say, and what of that runs in this lab.") = {
    NESTED(settings, FIELD_RECORDS, setting_type, 0),
    NESTED(strategies, FIELD_RECORDS, strategy_type, 0),
    NESTED(runtimes, FIELD_RECORDS, runtime_status_type, 0),
    FIELD(targets, 0),
    FIELD(corpora, 0),
    FIELD(projects, 0, "Those whose code can be run."),
    FIELD(platforms, 0),
    FIELD(machines, 0),
    NESTED(branches, FIELD_RECORDS, branch_type, 0, "Those that have a series."),
    {0},
};

enum bounds { UNBOUNDED, IN_NUMBERS, IN_BYTES, IN_NANOSECONDS };

static const struct {
    const char *name;
    enum bounds bounds;
} types[] = {
    [TYPE_CHOICE] = {"choice", UNBOUNDED},
    [TYPE_STRATEGY] = {"choice", UNBOUNDED},
    [TYPE_NAME] = {"choice", UNBOUNDED},
    [TYPE_INTEGER] = {"integer", IN_NUMBERS},
    [TYPE_SIZE] = {"size", IN_BYTES},
    [TYPE_SIZE_SET] = {"sizes", IN_BYTES},
    [TYPE_DURATION] = {"duration", IN_NANOSECONDS},
    [TYPE_COUNT_OR_DURATION] = {"count_or_duration", IN_NUMBERS},
    [TYPE_BOOLEAN] = {"boolean", UNBOUNDED},
    [TYPE_TEXT] = {"text", UNBOUNDED},
    [TYPE_TEXT_MAP] = {"map", UNBOUNDED},
    [TYPE_TEXT_LIST] = {"texts", UNBOUNDED},
    [TYPE_PRESET] = {"choice", UNBOUNDED},
    [TYPE_FACTOR] = {"factor", UNBOUNDED},
    [TYPE_CLAIMS] = {"claims", UNBOUNDED},
    [TYPE_CASES] = {"cases", UNBOUNDED},
    [TYPE_RATE] = {"rate", IN_NUMBERS},
    [TYPE_WEIGHTS] = {"weights", UNBOUNDED},
    [TYPE_REVISION] = {"text", UNBOUNDED},
    [TYPE_VARIABLES] = {"variables", UNBOUNDED},
    [TYPE_DISTRIBUTION] = {"distribution", UNBOUNDED},
};

static void add_settings(struct arena *arena, struct catalog *catalog, const struct setting *table,
                         const struct offers *names)
{
    for (const struct setting *setting = table; setting->name; setting++) {
        enum bounds bounds = types[setting->type].bounds;
        struct catalog_setting item = {
            .name = setting->name,
            .help = setting->help,
            .row = *setting,
            .scope = setting->of_job ? "job" : "case",
            .type = types[setting->type].name,
            .choices = setting_words(arena, setting, names),
            .min = bounds == IN_NUMBERS ? setting->min : NONE,
            .max = bounds == IN_NUMBERS ? setting->max : NONE,
            .min_bytes = bounds == IN_BYTES ? setting->min : NONE,
            .max_bytes = bounds == IN_BYTES ? setting->max : NONE,
            .min_ns = bounds == IN_NANOSECONDS ? setting->min : NONE,
            .max_ns = bounds == IN_NANOSECONDS ? setting->max : NONE,
        };
        for (const struct workload_type *const *workload = workloads; *workload; workload++)
            if (!setting->of_all && workload_takes(*workload, setting))
                LIST_ADD(arena, &item.workloads, (*workload)->name);
        LIST_ADD(arena, &catalog->settings, item);
    }
}

static void add_strategies(struct arena *arena, struct catalog *catalog,
                           const struct runtime_status *runtime, struct runtime_statuses statuses)
{
    const struct runtime_type *type =
        runtime_type_of(runtime->kind ? runtime->kind : runtime->name);
    for (const struct workload_type *const *workload = workloads; *workload; workload++) {
        const char *work = (*workload)->name;
        const struct strategy_info *info = runtime_strategies(type, *workload);
        for (; info->name; info++) {
            const char *obstacle = runtime_status_obstacle(runtime, work, info->name);
            /* It is available when any machine can run it. */
            FOR_EACH (other, statuses)
                if (string_is(other->name, runtime->name) &&
                    !runtime_status_obstacle(other, work, info->name))
                    obstacle = NULL;
            if ((*workload)->traits & TRAIT_RUNS_CODE && !catalog->projects.count)
                obstacle = "no project is configured; start benchd with --project NAME=REPOSITORY";
            LIST_ADD(arena, &catalog->strategies,
                     {info->name, work, runtime->name, info->summary, !obstacle, obstacle});
        }
    }
}

struct catalog catalog_of(struct arena *arena, const struct offers *names,
                          struct runtime_statuses statuses)
{
    struct catalog catalog = {
        .targets = names->targets, .corpora = names->corpora, .projects = names->projects};
    add_settings(arena, &catalog, case_settings(), names);
    add_settings(arena, &catalog, job_setting_table(), names);
    /* Each name is listed once, from a machine where it works if there is one. */
    FOR_EACH (status, statuses) {
        struct runtime_status *listed = NULL;
        FOR_EACH (runtime, catalog.runtimes)
            if (string_is(runtime->name, status->name))
                listed = runtime;
        if (!listed)
            LIST_ADD(arena, &catalog.runtimes, *status);
        else if (!listed->available)
            *listed = *status;
    }
    FOR_EACH (runtime, catalog.runtimes)
        add_strategies(arena, &catalog, runtime, statuses);
    return catalog;
}
