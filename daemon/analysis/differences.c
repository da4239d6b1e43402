#include "analysis/differences.h"

#include "runtimes/runtime.h"
#include "spec/settings.h"

#include <math.h>

/* The memory that the kernel reports moves a little from boot to boot. */
#define SAME_MEMORY 0.02

static const char *const machine_conditions[] = {
    "cpu",    "architecture", "cores",   "kernel", "governor", "transparent_huge_pages",
    "source", "path",         "sandbox", NULL};
static const char *const disk_conditions[] = {"file_system", "device", "model", "mount_options",
                                              NULL};
/* Runs of the first release do not have these. */
static const char *const drive_conditions[] = {"firmware", "scheduler", "write_cache", NULL};

void differences_add_once(struct arena *arena, struct differences *list, struct difference item)
{
    FOR_EACH (present, *list)
        if (string_is(present->name, item.name))
            return;
    LIST_ADD(arena, list, item);
}

static void compare(struct arena *arena, struct differences *found, const char *name,
                    struct value from, struct value to)
{
    if (!value_equal(from, to))
        differences_add_once(arena, found, (struct difference){name, from, to});
}

struct differences differences_in_settings(struct arena *arena, const struct run *base_run,
                                           const struct run *other_run)
{
    struct bench_case cases[] = {run_pinned_case(arena, base_run),
                                 run_pinned_case(arena, other_run)};
    const struct bench_case *base = &cases[0];
    const struct bench_case *other = &cases[1];
    struct differences found = {0};
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        struct value from = map_get(base->settings, setting->name);
        struct value to = map_get(other->settings, setting->name);
        if (!value_equal(from, to) && !setting->follows_runtime &&
            ((from.kind && to.kind) || !setting_is_default(setting, from.kind ? base : other)))
            LIST_ADD(arena, &found, {setting->name, from, to});
    }
    return found;
}

static void compare_members(struct arena *arena, struct differences *found, struct map base,
                            struct map other, const char *const *names)
{
    for (; *names; names++)
        compare(arena, found, *names, map_get(base, *names), map_get(other, *names));
}

struct differences differences_in_conditions(struct arena *arena, const struct run *base,
                                             const struct run *other)
{
    struct differences found = {0};
    compare(arena, &found, "machine", value_of_text(base->machine), value_of_text(other->machine));
    compare(arena, &found, "shared", value_of_flag(base->shared), value_of_flag(other->shared));
    /* A run's reply leaves `interrupted` out unless it is true. */
    struct value yes = value_of_flag(true), unset = {0};
    compare(arena, &found, "interrupted", base->interrupted ? yes : unset,
            other->interrupted ? yes : unset);
    compare(arena, &found, "shared_reference", base->shared_reference ? yes : unset,
            other->shared_reference ? yes : unset);
    struct map before = base->conditions;
    struct map after = other->conditions;
    /* Runs of the first release do not say, and nor do most imported ones. */
    if (map_get_text(before, "os") && map_get_text(after, "os"))
        compare_members(arena, &found, before, after, (const char *const[]){"os", NULL});
    compare_members(arena, &found, before, after, machine_conditions);
    /* Null means no quota. A run from before quotas were recorded says nothing about them. */
    if (map_find(before, "cpu_quota") && map_find(after, "cpu_quota"))
        compare_members(arena, &found, before, after, (const char *const[]){"cpu_quota", NULL});

    if (string_is(map_get_text(before, "os"), map_get_text(after, "os")))
        compare_members(arena, &found, before, after,
                        (const char *const[]){"antivirus", "emulator", NULL});

    struct value old_memory = map_get(before, "memory_bytes");
    struct value new_memory = map_get(after, "memory_bytes");
    if (fabs(value_number(new_memory) / value_number(old_memory) - 1) > SAME_MEMORY)
        compare(arena, &found, "memory_bytes", old_memory, new_memory);

    /* Another target is expected to have another disk, and another runtime other versions. */
    bool imported = base->source && other->source;
    struct map old_disk = value_map(map_get(before, "disk"));
    struct map new_disk = value_map(map_get(after, "disk"));
    if (base->bench.target ? string_is(base->bench.target, other->bench.target) : imported) {
        compare_members(arena, &found, old_disk, new_disk, disk_conditions);
        if (map_find(old_disk, drive_conditions[0]) && map_find(new_disk, drive_conditions[0]))
            compare_members(arena, &found, old_disk, new_disk, drive_conditions);
    }
    bool same_runtime =
        base->bench.runtime ? string_is(base->bench.runtime, other->bench.runtime) : imported;
    struct map old_versions = value_map(map_get(before, "versions"));
    FOR_EACH (version, old_versions) {
        const struct value *later = map_find(value_map(map_get(after, "versions")), version->name);
        if (later && same_runtime)
            compare(arena, &found, version->name, version->value, *later);
    }

    compare(arena, &found, "cache_missed", value_of_flag(base->cache.achieved == ANSWER_NO),
            value_of_flag(other->cache.achieved == ANSWER_NO));
    /* With the same name, other bytes mean that a corpus changed. */
    if (string_is(base->name, other->name) && !base->source) {
        if (!(case_traits(&base->bench) & TRAIT_LOAD))
            compare(arena, &found, "bytes", value_of_number(base->bytes),
                    value_of_number(other->bytes));
        compare(arena, &found, "chosen", base->chosen.items ? value_of_map(base->chosen) : unset,
                other->chosen.items ? value_of_map(other->chosen) : unset);
    }
    return found;
}

struct strings differences_names(struct arena *arena, struct differences list)
{
    struct strings names = {0};
    FOR_EACH (difference, list)
        LIST_ADD(arena, &names, difference->name);
    return names;
}

/* Where one setting asks two systems for different work. */
static const char *unlike_work(struct arena *arena, const struct run *base, const struct run *other)
{
    const char *from = map_get_text(base->conditions, "sync_method");
    const char *to = map_get_text(other->conditions, "sync_method");
    if (from && to && !string_is(from, to) &&
        (base->bench.fsync > FSYNC_NONE || case_syncs_chunks(&base->bench)))
        return arena_printf(arena, "; a sync is %s on the one system and %s on the other", from,
                            to);
    return base->bench.cache > CACHE_WARM
               ? arena_printf(arena, "; each system has its own means for cache \"%s\"",
                              cache_mode_names[base->bench.cache])
               : "";
}

struct causes differences_as_causes(struct arena *arena, const struct run *base,
                                    const struct run *other)
{
    struct differences settings = differences_in_settings(arena, base, other);
    struct differences conditions = differences_in_conditions(arena, base, other);
    struct causes causes = {.settings = differences_names(arena, settings),
                            .conditions = differences_names(arena, conditions)};
    causes.confounded = causes.settings.count + causes.conditions.count > 1;
    LOCAL_TEXT(note);
    FOR_EACH (name, causes.settings)
        text_add_item(&note, ", ", *name);
    FOR_EACH (name, causes.conditions)
        text_add_item(&note, ", ", *name);
    const char *several = "differ, so the gap cannot be put down to any one of them";
    if (note.length)
        causes.note = arena_printf(
            arena, "%s %s%s", note.data, causes.confounded ? several : "differs",
            strings_has(causes.conditions, "os") ? unlike_work(arena, base, other) : "");
    return causes;
}

static void add_value(struct text *out, const char *name, struct value value)
{
    const struct setting *setting = setting_find(name);
    if (value.kind == VALUE_NULL)
        text_add(out, "unset");
    else if (setting)
        setting_format(out, setting, value);
    else if (value.kind == VALUE_TEXT)
        text_add(out, value.text);
    else
        text_add_value(out, value, false);
}

void differences_add_text(struct text *out, struct differences list)
{
    FOR_EACH (difference, list) {
        text_addf(out, "%s%s from ", difference == list.items ? "" : ", ", difference->name);
        add_value(out, difference->name, difference->from);
        text_add(out, " to ");
        add_value(out, difference->name, difference->to);
    }
}
