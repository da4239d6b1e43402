#include "analysis/pairing.h"

#include "analysis/groups.h"
#include "analysis/processor_names.h"
#include "spec/settings.h"

struct side {
    struct runs runs;
    struct groups machines;
    bool *alone; /* for each run: it takes part, and is in no pair yet */
};

static struct side select_side(struct arena *arena, struct runs runs, const struct setting *varied,
                               struct value value)
{
    struct side side = {.runs = runs, .alone = ARENA_NEW(arena, bool, runs.count)};
    for (size_t i = 0; i < runs.count; i++) {
        side.alone[i] =
            !varied || value_equal(map_get(runs.items[i].bench.settings, varied->name), value);
        if (side.alone[i])
            groups_add(arena, &side.machines, runs.items[i].machine, i);
    }
    return side;
}

enum likeness { UNLIKE, LIKE_IN_OTHER_PROJECT, LIKE_BY_DEFAULTS, LIKE, LIKE_WITH_LABEL };

/* The varied setting may bring settings of its own, or other defaults, along. */
static enum likeness likeness_of(const struct run *base, const struct run *other,
                                 const struct setting *varied)
{
    /* Where one case runs under several labels, the labels say which belong together. */
    enum likeness likeness =
        base->label && string_is(base->label, other->label) ? LIKE_WITH_LABEL : LIKE;
    if (!string_is(base->origin.project, other->origin.project))
        likeness = LIKE_IN_OTHER_PROJECT;
    if (!varied)
        return likeness;
    FOR_EACH (entry, base->bench.settings) {
        const struct value *value = map_find(other->bench.settings, entry->name);
        bool differs = value && !value_equal(entry->value, *value);
        const struct setting *setting = differs ? setting_find(entry->name) : NULL;
        if (!setting || setting == varied)
            continue;
        if (!setting_is_default(setting, &base->bench) ||
            !setting_is_default(setting, &other->bench))
            return UNLIKE;
        likeness = likeness < LIKE_BY_DEFAULTS ? likeness : LIKE_BY_DEFAULTS;
    }
    return likeness;
}

/* Runs can only match within a bucket, which keeps large sides from being compared all with all. */
static const char *bucket_of(const struct run *run, const struct pairing_rule *rule)
{
    if (rule->any_two || (rule->varied && rule->varied->defines_work))
        return "";
    return rule->varied ? run->work : run->name;
}

/* A run pairs with the most similar runs of each machine. If those failed, it stays alone. */
static void pair_one(struct arena *arena, struct side sides[2], size_t position,
                     struct integers candidates, const struct setting *varied,
                     struct run_pairs *pairs)
{
    const struct run *base = &sides[0].runs.items[position];
    LOCAL_ARENA(scratch);
    struct index best_by_machine = {0};
    enum likeness *likenesses = ARENA_NEW(&scratch, enum likeness, candidates.count);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct run *other = &sides[1].runs.items[candidates.items[i]];
        const enum likeness *best = index_get(&best_by_machine, other->machine);
        likenesses[i] = likeness_of(base, other, varied);
        if (!best || likenesses[i] > *best)
            index_set(&scratch, &best_by_machine, other->machine, &likenesses[i]);
    }
    for (size_t i = 0; i < candidates.count; i++) {
        const struct run *other = &sides[1].runs.items[candidates.items[i]];
        const enum likeness *best = index_get(&best_by_machine, other->machine);
        /* A machine that is on both sides is compared with itself alone. */
        bool machines_match = string_is(base->machine, other->machine) ||
                              !(groups_find(&sides[1].machines, base->machine).count ||
                                groups_find(&sides[0].machines, other->machine).count);
        if (likenesses[i] == UNLIKE || likenesses[i] < *best || other->state != RUN_DONE ||
            !machines_match)
            continue;
        LIST_ADD(arena, pairs, {base, other});
        sides[0].alone[position] = sides[1].alone[candidates.items[i]] = false;
    }
}

static struct run_pointers pointers_to(struct arena *arena, struct runs runs)
{
    struct run_pointers pointers = {0};
    FOR_EACH (run, runs)
        LIST_ADD(arena, &pointers, run);
    return pointers;
}

struct index runs_match_processor_names(struct arena *arena, struct runs base, struct runs other)
{
    return processor_names_match(arena, pointers_to(arena, base), pointers_to(arena, other));
}

struct pairing pairing_match(struct arena *arena, struct runs base, struct runs other,
                             const struct pairing_rule *rule)
{
    struct side sides[2] = {select_side(arena, base, rule->varied, rule->base_value),
                            select_side(arena, other, rule->varied, rule->other_value)};
    struct groups buckets = {0};
    struct index base_names =
        rule->any_processors ? runs_match_processor_names(arena, base, other) : (struct index){0};
    for (size_t i = 0; i < other.count; i++) {
        const char *bucket = bucket_of(&other.items[i], rule);
        const char *base_name = index_get(&base_names, bucket);
        if (sides[1].alone[i])
            groups_add(arena, &buckets, base_name ? base_name : bucket, i);
    }
    struct pairing pairing = {0};
    for (size_t i = 0; i < base.count; i++) {
        struct integers candidates = groups_find(&buckets, bucket_of(&base.items[i], rule));
        if (sides[0].alone[i] && base.items[i].state == RUN_DONE)
            pair_one(arena, sides, i, candidates, rule->varied, &pairing.pairs);
        if (sides[0].alone[i])
            LIST_ADD(arena, &pairing.only_in_base, &base.items[i]);
    }
    for (size_t i = 0; i < other.count; i++)
        if (sides[1].alone[i])
            LIST_ADD(arena, &pairing.only_in_other, &other.items[i]);
    return pairing;
}

/* With several further revisions, the names say which one a pair is about. */
static struct runs runs_at(struct arena *arena, struct runs runs, const char *revision,
                           const char *named)
{
    struct runs chosen = {.items = ARENA_NEW(arena, struct run, 0)};
    FOR_EACH (run, runs) {
        if (!string_is(run->bench.revision, revision))
            continue;
        struct run *copy = LIST_ADD(arena, &chosen, *run);
        if (named)
            copy->name = arena_printf(arena, "%s at %s", run->name, commit_shortened(arena, named));
    }
    return chosen;
}

struct pairing pairing_of_revisions(struct arena *arena, struct runs runs, struct strings revisions)
{
    struct pairing all = {0};
    for (size_t i = 1; i < revisions.count; i++) {
        const char *named = revisions.count > 2 ? revisions.items[i] : NULL;
        struct pairing one = pairing_match(arena, runs_at(arena, runs, revisions.items[0], named),
                                           runs_at(arena, runs, revisions.items[i], named),
                                           &(struct pairing_rule){0});
        FOR_EACH (pair, one.pairs)
            LIST_ADD(arena, &all.pairs, *pair);
        FOR_EACH (run, one.only_in_base)
            LIST_ADD(arena, &all.only_in_base, *run);
        FOR_EACH (run, one.only_in_other)
            LIST_ADD(arena, &all.only_in_other, *run);
    }
    return all;
}

static const char *cpu_of(const struct run *run)
{
    return map_get_text(run->conditions, "cpu");
}

static struct runs runs_where(struct arena *arena, struct runs runs, const bool *kept)
{
    struct runs chosen = {0};
    for (size_t i = 0; i < runs.count; i++)
        if (kept[i])
            LIST_ADD(arena, &chosen, runs.items[i]);
    return chosen;
}

static const char *text_at(const struct run *run, size_t offset)
{
    const char *text = *(const char *const *)((const char *)run + offset);
    return text ? text : "";
}

/* Those of `runs` in which the text at `offset` is as in one of `others`. There may be none. */
static struct runs sharing(struct arena *arena, struct runs runs, struct runs others, size_t offset)
{
    struct index texts = {0};
    FOR_EACH (other, others)
        index_set(arena, &texts, text_at(other, offset), other);
    bool *kept = ARENA_NEW(arena, bool, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        kept[i] = index_get(&texts, text_at(&runs.items[i], offset));
    return runs_where(arena, runs, kept);
}

/* With `like`, a run on the same kind of processor comes before any other. */
static struct runs newest_of(struct runs runs, const struct run *like)
{
    struct run *best = runs.items;
    FOR_EACH (run, runs) {
        int fit =
            like ? string_is(cpu_of(run), cpu_of(like)) - string_is(cpu_of(best), cpu_of(like)) : 0;
        if (fit > 0 || (!fit && run_point_time(run) >= run_point_time(best)))
            best = run;
    }
    return (struct runs){.items = best, .count = runs.count ? 1 : 0};
}

struct runs runs_of_newest_commit(struct arena *arena, struct runs runs)
{
    return sharing(arena, runs, newest_of(runs, NULL), offsetof(struct run, origin.commit));
}

struct runs runs_to_compare_with(struct arena *arena, struct runs latest, struct runs others,
                                 bool any_processors)
{
    struct runs alike = sharing(arena, latest, others, offsetof(struct run, name));
    if (any_processors && !alike.count) {
        struct index matches = runs_match_processor_names(arena, others, latest);
        FOR_EACH (run, latest)
            if (index_get(&matches, run->name))
                LIST_ADD(arena, &alike, *run);
    }
    struct runs same_platform = sharing(arena, alike, others, offsetof(struct run, platform));
    alike = same_platform.count ? same_platform : alike;
    struct runs same_machine = sharing(arena, alike, others, offsetof(struct run, machine));
    /* Machines for rent have a new name each time, so one of the earlier ones stands in. */
    if (!same_machine.count)
        same_machine =
            sharing(arena, alike, newest_of(alike, others.items), offsetof(struct run, machine));
    return sharing(arena, latest, same_machine, offsetof(struct run, job_id));
}
