#include "analysis/comparison.h"
#include "analysis/explanation.h"

#include "base/numbers.h"
#include "spec/spec.h"

#include <stdlib.h>

enum { MAX_FOR_EVERY_MIX = 4, PRECISION_PERCENT = 5 };

struct design {
    const struct run *base;
    const struct run *other;
    const struct offers *names;
    struct inquiry *inquiry;
    struct values cases;   /* the settings of each, as they expand */
    struct values entries; /* the same with their labels, for the spec */
};

uint32_t inquiry_full_mask(const struct inquiry *inquiry)
{
    return (uint32_t)((UINT64_C(1) << inquiry->settings.count) - 1);
}

int64_t inquiry_position(const struct inquiry *inquiry, uint32_t mask)
{
    FOR_EACH (mix, inquiry->mixes)
        if (strtoul(mix->name, NULL, 10) == mask && mix->value >= 0 && mix->value < INT32_MAX)
            return (int64_t)mix->value;
    return NONE;
}

struct differences inquiry_settings(struct arena *arena, const struct inquiry *inquiry,
                                    uint32_t mask)
{
    struct differences covered = {0};
    for (size_t i = 0; i < inquiry->settings.count; i++)
        if (mask >> i & 1)
            LIST_ADD(arena, &covered, inquiry->settings.items[i]);
    return covered;
}

static const char *label_of(struct arena *arena, const struct inquiry *inquiry, uint32_t mask)
{
    uint32_t rest = inquiry_full_mask(inquiry) ^ mask;
    if (!mask || !rest)
        return mask ? "other" : "base";
    bool near_base = __builtin_popcount(mask) <= __builtin_popcount(rest);
    struct differences changed = inquiry_settings(arena, inquiry, near_base ? mask : rest);
    return arena_printf(arena, "%s %s",
                        near_base ? "base with the other's" : "other with the base's",
                        strings_join(arena, differences_names(arena, changed), " and "));
}

/* Mixes that come to the same case share one run. One that is no valid spec stays untested. */
static int add_mix(struct arena *arena, struct design *design, uint32_t mask, struct error *error)
{
    /* A setting that only one end has goes along at that end's value, wherever it applies. */
    struct map mix = {0};
    map_update(arena, &mix, run_pinned_case(arena, design->other).settings);
    map_update(arena, &mix, run_pinned_case(arena, design->base).settings);
    const struct difference *all = design->inquiry->settings.items;
    for (size_t i = 0; i < design->inquiry->settings.count; i++)
        map_set(arena, &mix, all[i].name, mask >> i & 1 ? all[i].to : all[i].from);
    const struct run *ends[] = {design->base, design->other};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (string_is(map_get_text(mix, "runtime"), ends[i]->bench.runtime))
            map_set(arena, &mix, "runtime_kind", value_of_text(ends[i]->bench.runtime_kind));
    struct plan plan;
    if (spec_plan(arena, mix, design->names, &plan, error))
        return -1;
    struct value settings = value_of_map(plan.cases.items[0].bench.settings);
    size_t position = 0;
    while (position < design->cases.count && !value_equal(design->cases.items[position], settings))
        position++;
    if (position == design->cases.count) {
        struct map entry = {0};
        map_update(arena, &entry, settings.map);
        map_set(arena, &entry, "label", value_of_text(label_of(arena, design->inquiry, mask)));
        LIST_ADD(arena, &design->entries, value_of_map(entry));
        LIST_ADD(arena, &design->cases, settings);
    }
    figures_set(arena, &design->inquiry->mixes, arena_printf(arena, "%u", mask), (double)position);
    return 0;
}

const struct run *run_as_fixed_work(struct arena *arena, const struct run *run)
{
    const struct sample_figure *moved = sample_figures_find(run->sample_figures, "io_bytes");
    if (!run->bench.duration_ns || !moved)
        return run;
    struct run *fixed = ARENA_NEW(arena, struct run, 1);
    *fixed = *run;
    fixed->bench.duration_ns = 0;
    fixed->samples_ns = (struct numbers){0};
    fixed->sample_figures = (struct sample_figures){0};
    fixed->counters = (struct figures){0};
    for (size_t i = 0; i < run->samples_ns.count && i < moved->values.count; i++)
        LIST_ADD(arena, &fixed->samples_ns,
                 run->samples_ns.items[i] / moved->values.items[i] * GIB);
    run_summarise_time(fixed);
    FOR_EACH (counter, run->counters)
        if (!string_ends_with(counter->name, "_per_second"))
            figures_set(arena, &fixed->counters, counter->name, counter->value / run->bytes * GIB);
    return fixed;
}

static int check_ends(const struct run *base, const struct run *other, struct error *error)
{
    const struct run *ends[] = {base, other};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->state != RUN_DONE)
            return error_at(error, ERROR_INVALID, i ? "other" : "base",
                            "Run %s is %s; choose one that is done.", ends[i]->id,
                            run_state_names[ends[i]->state]);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (!ends[i]->bench.settings.items)
            return error_at(error, ERROR_INVALID, i ? "other" : "base",
                            "Run %s is another tool's, so benchd cannot repeat it.", ends[i]->id);
    if (string_is(base->id, other->id))
        return error_at(error, ERROR_INVALID, "other",
                        "base and other are the same run; choose two.");
    if (!string_is(base->bench.workload, other->bench.workload))
        return error_at(
            error, ERROR_INVALID, "other",
            "The runs are of different workloads, and no steps lead from one to the other.");
    if (!string_is(base->result, other->result) ||
        (base->code && !string_is(base->origin.project, other->origin.project)))
        return error_at(
            error, ERROR_INVALID, "other",
            "The runs are of different projects or printed results; choose two of one.");
    if (!base->bench.duration_ns != !other->bench.duration_ns)
        return error_at(
            error, ERROR_INVALID, "other",
            "Only one of the runs has a duration, so they have no time in common to explain.");
    return 0;
}

struct inquiry *inquiry_design(struct arena *arena, const struct run *base, const struct run *other,
                               struct map options, const struct offers *names, struct map *spec,
                               struct error *error)
{
    if (check_ends(base, other, error))
        return NULL;
    struct inquiry *inquiry = ARENA_NEW(arena, struct inquiry, 1);
    *inquiry = (struct inquiry){
        .base = base->id,
        .other = other->id,
        .ratio = finite_or_nan(evidence_gather(run_as_fixed_work(arena, base),
                                               run_as_fixed_work(arena, other), DEFAULT_METRIC)
                                   .ratio.value),
        .settings = differences_in_settings(arena, base, other),
        .result = base->result,
        .conditions = differences_in_conditions(arena, base, other),
    };
    struct design design = {.base = base, .other = other, .names = names, .inquiry = inquiry};
    uint32_t all = inquiry_full_mask(inquiry);
    if (all && (add_mix(arena, &design, 0, error) || add_mix(arena, &design, all, error))) {
        error_set(error, ERROR_INVALID, "These runs cannot be repeated here: %s", error->detail);
        return NULL;
    }
    struct error ignored;
    for (uint32_t bit = 1; bit & all; bit <<= 1) {
        add_mix(arena, &design, bit, &ignored);
        add_mix(arena, &design, all ^ bit, &ignored);
    }
    for (uint32_t mask = 1; inquiry->settings.count <= MAX_FOR_EVERY_MIX && mask < all; mask++)
        add_mix(arena, &design, mask, &ignored);

    const char *title = arena_printf(arena, "why run %s differs from %s", other->id, base->id);
    *spec = (struct map){0};
    map_set(arena, spec, "name", value_of_text(title));
    if (design.entries.count) {
        map_set(arena, spec, "samples", value_of_text("auto"));
        map_set(arena, spec, "precision_percent", value_of_integer(PRECISION_PERCENT));
        map_set(arena, spec, "cases", value_of_list(design.entries));
        if (string_is(base->platform, other->platform))
            map_set(arena, spec, "platform", value_of_text(base->platform));
    }
    if (base->code && design.entries.count) {
        map_set(arena, spec, "project", value_of_text(base->code->project));
        map_set(arena, spec, "profile", value_of_flag(true));
    }
    map_update(arena, spec, options);
    /* A job without cases has nothing else to be called by. */
    if (!design.entries.count && map_get(*spec, "name").kind == VALUE_NULL)
        map_set(arena, spec, "name", value_of_text(title));
    return inquiry;
}
