#include "spec/catalog.h"

#include "base/units.h"
#include "runtimes/runtime.h"

#include <inttypes.h>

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
    FIELD(platforms, 0),
    FIELD(machines, 0),
    {0},
};
#undef RECORD

enum bounds { UNBOUNDED, IN_NUMBERS, IN_BYTES, IN_NANOSECONDS };

static const struct {
    const char *name;
    const char *prose;
    enum bounds bounds;
} types[] = {
    [TYPE_CHOICE] = {"choice", "", UNBOUNDED},
    [TYPE_STRATEGY] = {"choice", "see [Strategies](#strategies)", UNBOUNDED},
    [TYPE_NAME] = {"choice", "a configured name", UNBOUNDED},
    [TYPE_INTEGER] = {"integer", "", IN_NUMBERS},
    [TYPE_SIZE] = {"size", "a size, ", IN_BYTES},
    [TYPE_SIZE_SET] = {"sizes", "a list of sizes, each ", IN_BYTES},
    [TYPE_DURATION] = {"duration", "a duration, ", IN_NANOSECONDS},
    [TYPE_COUNT_OR_DURATION] = {"count_or_duration", "a duration, or ", IN_NUMBERS},
    [TYPE_BOOLEAN] = {"boolean", "true, false", UNBOUNDED},
    [TYPE_TEXT] = {"text", "text", UNBOUNDED},
    [TYPE_TEXT_MAP] = {"map", "an object", UNBOUNDED},
    [TYPE_TEXT_LIST] = {"texts", "a list of names", UNBOUNDED},
    [TYPE_PRESET] = {"choice", "see [Presets](presets.md)", UNBOUNDED},
    [TYPE_FACTOR] = {"factor", "a number above 0", UNBOUNDED},
    [TYPE_CLAIMS] = {"claims", "see [Claims](presets.md#claims)", UNBOUNDED},
    [TYPE_CASES] = {"cases", "a list of objects", UNBOUNDED},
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
    const struct runtime_type *type = runtime_type_of(runtime->name);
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
            LIST_ADD(arena, &catalog->strategies,
                     {info->name, work, runtime->name, info->summary, !obstacle, obstacle});
        }
    }
}

struct catalog catalog_of(struct arena *arena, const struct offers *names,
                          struct runtime_statuses statuses)
{
    struct catalog catalog = {.targets = names->targets, .corpora = names->corpora};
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

static void write_row(struct arena *arena, struct text *out, const struct catalog_setting *item)
{
    const struct setting *setting = &item->row;
    enum bounds bounds = types[setting->type].bounds;
    struct short_text (*show)(int64_t) =
        bounds == IN_NANOSECONDS ? units_duration_exact : units_size_exact;
    text_addf(out, "| `%s` | %s", setting->name, types[setting->type].prose);
    if (bounds == IN_NUMBERS)
        text_addf(out, "%" PRId64 " to %" PRId64, setting->min, setting->max);
    else if (bounds)
        text_addf(out, "%s to %s", show(setting->min).text, show(setting->max).text);
    if (setting->type == TYPE_CHOICE || setting->words)
        text_addf(out, "%s`%s`", setting->type == TYPE_CHOICE ? "" : ", ",
                  strings_join(arena, item->choices, "`, `"));

    text_addf(out, " | %s", setting->fallback_help ? setting->fallback_help : "");
    if (!setting->fallback_help && setting->fallback.kind) {
        text_add(out, "`");
        setting_format(out, setting, setting->fallback);
        text_add(out, "`");
    }
    text_addf(out, " | %s", setting->help);
    struct strings takers = item->workloads;
    for (size_t i = 0; i < takers.count; i++) {
        const char *separator = i + 1 < takers.count ? "," : " and";
        text_addf(out, "%s `%s`", i ? separator : " Applies to", takers.items[i]);
    }
    if (setting->applies_help)
        text_addf(out, ", %s", setting->applies_help);
    text_add(out, takers.count ? ". |\n" : " |\n");
}

void catalog_write_reference(struct text *out)
{
    LOCAL_ARENA(arena);
    text_add(out, "# Settings\n\n"
                  "<!-- Generated from the tables of settings by ./dev generate. -->\n\n"
                  "[Jobs](jobs.md) explains how sizes and durations are written and how lists "
                  "expand into cases.\n");
    struct runtime_statuses statuses = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++)
        LIST_ADD(&arena, &statuses, {.name = (*type)->name});
    struct catalog catalog = catalog_of(&arena, &(struct offers){0}, statuses);
    FOR_EACH (item, catalog.settings) {
        if (item == catalog.settings.items || item->row.of_job != item[-1].row.of_job)
            text_addf(out,
                      "\n## %s settings\n\n| setting | values | default | meaning |\n"
                      "|---|---|---|---|\n",
                      item->row.of_job ? "Job" : "Case");
        write_row(&arena, out, item);
    }
    text_add(out, "\n## Strategies\n\n| workload | runtime | strategy | how it works |\n"
                  "|---|---|---|---|\n");
    FOR_EACH (strategy, catalog.strategies)
        text_addf(out, "| `%s` | `%s` | `%s` | %s |\n", strategy->workload, strategy->runtime,
                  strategy->name, strategy->summary);
}
