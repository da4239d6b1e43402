#include "analysis/pairing.h"

#include "analysis/groups.h"
#include "spec/settings.h"

struct side {
    struct run_pointers runs;
    struct groups machines;
    bool *paired;
};

static struct side side_of(struct arena *arena, struct runs runs, const struct setting *varied,
                           struct value value)
{
    struct side side = {.runs.items = ARENA_NEW(arena, const struct run *, runs.count),
                        .paired = ARENA_NEW(arena, bool, runs.count)};
    FOR_EACH (run, runs) {
        if (varied && !value_equal(map_get(run->bench.settings, varied->name), value))
            continue;
        groups_add(arena, &side.machines, run->machine, side.runs.count);
        side.runs.items[side.runs.count++] = run;
    }
    return side;
}

static struct run_pointers unpaired_of(struct arena *arena, const struct side *side)
{
    struct run_pointers unpaired = {0};
    for (size_t i = 0; i < side->runs.count; i++)
        if (!side->paired[i])
            LIST_ADD(arena, &unpaired, side->runs.items[i]);
    return unpaired;
}

enum likeness { UNLIKE, LIKE_BY_DEFAULTS, LIKE, LIKE_WITH_LABEL };

/* The varied setting may bring settings of its own, or other defaults, along. */
static enum likeness likeness_of(const struct run *base, const struct run *other,
                                 const struct setting *varied)
{
    /* Where one case runs under several labels, the labels say which belong together. */
    enum likeness likeness =
        base->label && string_is(base->label, other->label) ? LIKE_WITH_LABEL : LIKE;
    if (!varied)
        return likeness;
    FOR_EACH (entry, base->bench.settings) {
        const struct value *value = map_find(other->bench.settings, entry->name);
        if (!value || value_equal(entry->value, *value))
            continue;
        const struct setting *setting = setting_find(entry->name);
        if (!setting || setting == varied)
            continue;
        if (!setting_is_default(setting, &base->bench) ||
            !setting_is_default(setting, &other->bench))
            return UNLIKE;
        likeness = LIKE_BY_DEFAULTS;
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

/* A machine that is on both sides is compared with itself alone. */
static bool machines_match(const struct side sides[2], const char *base, const char *other)
{
    return string_is(base, other) || !(groups_find(&sides[1].machines, base).count ||
                                       groups_find(&sides[0].machines, other).count);
}

/* A run pairs with the most similar runs of each machine. If those failed, it stays alone. */
static void pair_one(struct arena *arena, struct side sides[2], size_t position,
                     struct integers candidates, const struct setting *varied,
                     struct run_pairs *pairs)
{
    const struct run *base = sides[0].runs.items[position];
    LOCAL_ARENA(scratch);
    struct index best_by_machine = {0};
    enum likeness *likenesses = ARENA_NEW(&scratch, enum likeness, candidates.count);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct run *other = sides[1].runs.items[candidates.items[i]];
        const enum likeness *best = index_get(&best_by_machine, other->machine);
        likenesses[i] = likeness_of(base, other, varied);
        if (!best || likenesses[i] > *best)
            index_set(&scratch, &best_by_machine, other->machine, &likenesses[i]);
    }
    for (size_t i = 0; i < candidates.count; i++) {
        const struct run *other = sides[1].runs.items[candidates.items[i]];
        const enum likeness *best = index_get(&best_by_machine, other->machine);
        if (likenesses[i] == UNLIKE || likenesses[i] < *best || other->state != RUN_DONE ||
            !machines_match(sides, base->machine, other->machine))
            continue;
        LIST_ADD(arena, pairs, {base, other});
        sides[0].paired[position] = sides[1].paired[candidates.items[i]] = true;
    }
}

struct pairing pairing_match(struct arena *arena, struct runs base, struct runs other,
                             const struct pairing_rule *rule)
{
    struct side sides[2] = {side_of(arena, base, rule->varied, rule->base_value),
                            side_of(arena, other, rule->varied, rule->other_value)};
    struct groups buckets = {0};
    for (size_t i = 0; i < sides[1].runs.count; i++)
        groups_add(arena, &buckets, bucket_of(sides[1].runs.items[i], rule), i);
    struct run_pairs pairs = {0};
    for (size_t i = 0; i < sides[0].runs.count; i++) {
        const struct run *run = sides[0].runs.items[i];
        if (run->state == RUN_DONE)
            pair_one(arena, sides, i, groups_find(&buckets, bucket_of(run, rule)), rule->varied,
                     &pairs);
    }
    return (struct pairing){pairs, unpaired_of(arena, &sides[0]), unpaired_of(arena, &sides[1])};
}
