/* From a spec's `expect` to claims about particular cases. */
#include "spec/expand.h"

#include "model/metric.h"
#include "runtimes/runtime.h"

#include <math.h>

enum { MAX_CLAIMS = 1000 };

struct planning {
    struct arena *arena;
    struct planned_cases cases;
    struct planned_cases preset_cases;
    struct claims *claims;
    struct error *error;

    /* Of the entry that is being planned. */
    size_t position;
    struct claim entry;
    struct strings labels;
    struct index sweeps; /* by label */
};

static const char *place_of(const struct planning *planning, const char *member)
{
    return arena_printf(planning->arena, "expect[%zu].%s", planning->position, member);
}

static int parse_bound(struct planning *planning, struct map members, const char *name,
                       double *bound)
{
    const char *text = map_get_text(members, name);
    const char *problem = text ? quantity_parse(text, planning->entry.unit, bound) : NULL;
    const char *place = place_of(planning, name);
    return problem ? error_at(planning->error, ERROR_INVALID, place, "%s: \"%.80s\" %s.", place,
                              text, problem)
                   : 0;
}

static int parse_entry(struct planning *planning, struct map input)
{
    struct arena *arena = planning->arena;
    struct map members = {0};
    planning->labels = (struct strings){0};
    for (const struct setting *member = expect_members; member->name; member++) {
        struct value value = map_get(input, member->name);
        const char *place = place_of(planning, member->name);
        /* "case" may be a list of labels. */
        bool is_case = string_is(member->name, "case");
        bool several = is_case && value_list(value).count;
        struct values inputs =
            several ? value.list : (struct values){&value, value.kind ? 1 : 0, 1};
        struct values parsed = {0};
        FOR_EACH (given, inputs) {
            struct value *item = LIST_ADD(arena, &parsed, {0});
            if (setting_parse(arena, member, *given, place, NULL, item, planning->error))
                return -1;
            if (is_case)
                LIST_ADD(arena, &planning->labels, item->text);
            value = several ? value_of_list(parsed) : *item;
        }
        map_set(arena, &members, member->name, value);
    }
    FOR_EACH (given, input)
        if (!map_find(members, given->name))
            return suggest_error(planning->error, ERROR_INVALID, place_of(planning, given->name),
                                 given->name, "a member of a claim", map_names(arena, members));

    struct claim *entry = &planning->entry;
    record_from_map(arena, &claim_type, entry, members);
    const struct metric *metric =
        entry->metric ? metric_parse(arena, entry->metric, place_of(planning, "metric"),
                                     ERROR_INVALID, planning->error)
                      : DEFAULT_METRIC;
    if (!metric)
        return -1;
    bool has_times = false;
    FOR_EACH (planned, planning->cases)
        has_times |= !planned->bench.duration_ns;
    if (metric == DEFAULT_METRIC && !has_times)
        return error_at(planning->error, ERROR_INVALID, place_of(planning, "metric"),
                        "A case with a duration has no time; give the claim a metric, such as "
                        "bandwidth or latency_p99.");
    entry->metric = metric->name;
    bool is_limit = map_get(members, "min").kind || map_get(members, "max").kind;
    entry->unit = is_limit ? metric->unit : NULL;
    return parse_bound(planning, members, "min", &entry->min) ||
                   parse_bound(planning, members, "max", &entry->max)
               ? -1
               : 0;
}

static int check_limit(const struct planning *planning)
{
    const struct claim *entry = &planning->entry;
    if (entry->base || !isnan(entry->min_ratio) || !isnan(entry->max_ratio))
        return error_at(planning->error, ERROR_INVALID,
                        place_of(planning, isnan(entry->max) ? "min" : "max"),
                        "A claim has either min and max, which limit a metric, or a base with "
                        "min_ratio and max_ratio.");
    if (entry->min > entry->max)
        return error_at(planning->error, ERROR_INVALID, place_of(planning, "min"),
                        "A limit's min must be no larger than its max.");
    return 0;
}

static int check_ratio(const struct planning *planning)
{
    const struct claim *entry = &planning->entry;
    if (!entry->base || !planning->labels.count || strings_has(planning->labels, entry->base))
        return error_at(planning->error, ERROR_INVALID,
                        place_of(planning, entry->base ? "case" : "base"),
                        "A claim needs \"case\" and \"base\", the labels of two different cases. A "
                        "limit needs \"min\" or \"max\".");
    if (!(entry->min_ratio > 0 || entry->max_ratio > 0) || entry->min_ratio > entry->max_ratio)
        return error_at(
            planning->error, ERROR_INVALID, place_of(planning, "min_ratio"),
            "A claim needs min_ratio, max_ratio or both, the first no larger than the second.");
    return 0;
}

static int check_entry(const struct planning *planning)
{
    const struct claim *entry = &planning->entry;
    if ((entry->unit ? check_limit : check_ratio)(planning))
        return -1;
    /* A preset's claims may name cases that the user replaced. They end as not run. */
    if (planning->preset_cases.count)
        return 0;
    struct strings known = {0};
    FOR_EACH (planned, planning->cases)
        if (planned->label)
            strings_add_once(planning->arena, &known, planned->label);
    for (size_t i = 0; i < planning->labels.count + !!entry->base; i++) {
        bool is_base = i == planning->labels.count;
        const char *label = is_base ? entry->base : planning->labels.items[i];
        if (!strings_has(known, label))
            return suggest_error(planning->error, ERROR_INVALID,
                                 place_of(planning, is_base ? "base" : "case"), label,
                                 "the label of an entry of \"cases\"", known);
    }
    return 0;
}

/* The settings that take several values under a label, each with the list of those values. */
static struct map sweeps_of(struct planning *planning, const char *label)
{
    struct map *sweeps = index_get(&planning->sweeps, label);
    if (sweeps)
        return *sweeps;
    sweeps = ARENA_NEW(planning->arena, struct map, 1);
    index_set(planning->arena, &planning->sweeps, label, sweeps);
    for (const struct setting *setting = case_settings(); setting->name; setting++) {
        struct values values = {0};
        FOR_EACH (planned, planning->cases) {
            if (!string_is(planned->label, label))
                continue;
            struct value value = map_get(planned->bench.settings, setting->name);
            if (value.kind && !values_has(values, value))
                LIST_ADD(planning->arena, &values, value);
        }
        if (values.count > 1)
            map_set(planning->arena, sweeps, setting->name, value_of_list(values));
    }
    return *sweeps;
}

static bool agree_on(struct strings names, const struct bench_case *a, const struct bench_case *b)
{
    FOR_EACH (name, names) {
        const struct value *first = map_find(a->settings, *name);
        const struct value *second = map_find(b->settings, *name);
        if (first && second && !value_equal(*first, *second))
            return false;
    }
    return true;
}

/* Another program of the same kind is no alteration: a preset's `node` is any Node.js. */
static bool is_altered(const char *name, const struct bench_case *a, const struct bench_case *b)
{
    if (string_is(name, "runtime"))
        return case_runtime(a) != case_runtime(b);
    if (setting_find(name) && setting_find(name)->follows_runtime)
        return false;
    return !value_equal(map_get(a->settings, name), map_get(b->settings, name));
}

/* Notes a case's values of the `swept` settings, and how it differs from the nearest one that the
 * preset has under its label. */
static void note_case(const struct planning *planning, struct claim *claim,
                      const struct planned_case *planned, struct map swept)
{
    struct map settings = planned->bench.settings;
    FOR_EACH (sweep, swept)
        if (map_find(settings, sweep->name))
            map_set(planning->arena, &claim->where, sweep->name, map_get(settings, sweep->name));
    LOCAL_ARENA(scratch);
    struct strings fewest = {.count = SIZE_MAX};
    FOR_EACH (original, planning->preset_cases) {
        if (!string_is(original->label, planned->label))
            continue;
        struct strings names = {0};
        for (const struct setting *setting = case_settings(); setting->name; setting++)
            /* A limit is meant for whichever disk the user chooses. */
            if ((claim->base || !string_is(setting->name, "target")) &&
                is_altered(setting->name, &planned->bench, &original->bench))
                LIST_ADD(&scratch, &names, setting->name);
        if (names.count < fewest.count)
            fewest = names;
    }
    FOR_EACH (name, fewest)
        strings_add_once(planning->arena, &claim->altered, *name);
}

/* A list of labels makes one claim about all their cases. A single label makes one claim about each
 * of its cases. A case goes with a base when they agree on whatever both labels sweep through. */
static void add_claims_for_base(struct planning *planning, const struct index *shared_by_label,
                                const struct planned_case *base)
{
    bool collective = planning->entry.labels.kind == VALUE_LIST;
    struct claim *claim = NULL;
    FOR_EACH (planned, planning->cases) {
        const struct strings *shared = index_get(shared_by_label, planned->label);
        if (!shared || !agree_on(*shared, &planned->bench, &base->bench))
            continue;
        if (!claim || !collective) {
            claim = LIST_ADD(planning->arena, planning->claims, planning->entry);
            claim->base_run = base - planning->cases.items;
            note_case(planning, claim, base, sweeps_of(planning, base->label));
        }
        LIST_ADD(planning->arena, &claim->case_runs, planned - planning->cases.items);
        note_case(planning, claim, planned,
                  collective ? (struct map){0} : sweeps_of(planning, planned->label));
    }
}

static void add_ratios(struct planning *planning)
{
    struct arena *arena = planning->arena;
    /* For each label, the settings in which its sweeps and the base's have a value in common. */
    struct index shared_by_label = {0};
    struct map of_base = sweeps_of(planning, planning->entry.base);
    FOR_EACH (label, planning->labels) {
        if (index_get(&shared_by_label, *label))
            continue;
        struct strings *shared = ARENA_NEW(arena, struct strings, 1);
        struct map of_label = sweeps_of(planning, *label);
        FOR_EACH (sweep, of_label)
            FOR_EACH (value, sweep->value.list)
                if (values_has(value_list(map_get(of_base, sweep->name)), *value))
                    strings_add_once(arena, shared, sweep->name);
        index_set(arena, &shared_by_label, *label, shared);
    }

    FOR_EACH (base, planning->cases)
        if (string_is(base->label, planning->entry.base) && planning->claims->count <= MAX_CLAIMS)
            add_claims_for_base(planning, &shared_by_label, base);
}

/* A limit is about each case of a single label, or else about all of its cases together. */
static void add_limits(struct planning *planning)
{
    bool collective = planning->entry.labels.kind != VALUE_TEXT;
    struct claim *claim = NULL;
    FOR_EACH (planned, planning->cases) {
        if (planning->labels.count && !strings_has(planning->labels, planned->label))
            continue;
        if (!claim || !collective)
            claim = LIST_ADD(planning->arena, planning->claims, planning->entry);
        LIST_ADD(planning->arena, &claim->case_runs, planned - planning->cases.items);
        note_case(planning, claim, planned,
                  collective ? (struct map){0} : sweeps_of(planning, planned->label));
    }
}

static void finish_claim(const struct planning *planning, struct claim *claim)
{
    struct arena *arena = planning->arena;
    /* A claim about several cases cannot hold on just some of them. */
    LOCAL_ARENA(scratch);
    struct index present = {0};
    FOR_EACH (position, claim->case_runs)
        if (planning->cases.items[*position].label)
            index_set(&scratch, &present, planning->cases.items[*position].label, position);
    FOR_EACH (label, planning->labels)
        if (!index_get(&present, *label))
            LIST_ADD(arena, &claim->case_runs, NONE);

    if (!claim->text && !claim->base)
        claim->text =
            arena_printf(arena, "%s of %s", claim->metric,
                         planning->labels.count
                             ? strings_join_some(&scratch, planning->labels, ", ", A_FEW_NAMES)
                             : "every case");
    if (!claim->text)
        claim->text = arena_printf(arena, "%s against %s",
                                   strings_join_some(&scratch, planning->labels, ", ", A_FEW_NAMES),
                                   claim->base);
    if (claim->altered.count)
        claim->text = arena_printf(arena, "%s (cases altered: %s)", claim->text,
                                   strings_join_some(&scratch, claim->altered, ", ", A_FEW_NAMES));
}

static int plan_entry(struct planning *planning, struct value input)
{
    struct arena *arena = planning->arena;
    struct claims *claims = planning->claims;
    if (input.kind != VALUE_MAP)
        return error_at(planning->error, ERROR_INVALID, "expect",
                        "expect must be a list of objects, such as [{\"case\": \"new\", \"base\": "
                        "\"old\", \"max_ratio\": 1.1}].");
    if (parse_entry(planning, input.map) || check_entry(planning))
        return -1;
    size_t first = claims->count;
    (planning->entry.base ? add_ratios : add_limits)(planning);
    if (claims->count == first)
        LIST_ADD(arena, claims, planning->entry);
    if (claims->count > MAX_CLAIMS)
        return error_at(planning->error, ERROR_INVALID, "expect",
                        "With the sweeps, expect makes more than %d claims; sweep less.",
                        MAX_CLAIMS);
    for (size_t i = first; i < claims->count; i++)
        finish_claim(planning, &claims->items[i]);
    return 0;
}

int expect_plan(struct expansion *expansion, struct value expect, struct planned_cases preset_cases,
                struct claims *claims)
{
    struct planning planning = {expansion->arena, expansion->cases, preset_cases, claims,
                                .error = expansion->error};
    /* One claim may stand without its list. */
    if (expect.kind != VALUE_LIST)
        return expect.kind ? plan_entry(&planning, expect) : 0;
    for (; planning.position < expect.list.count; planning.position++)
        if (plan_entry(&planning, expect.list.items[planning.position]))
            return -1;
    return 0;
}
