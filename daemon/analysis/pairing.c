#include "analysis/pairing.h"

#include "spec/value.h"

#include <stdlib.h>

struct side {
    json_t *runs;
    json_t *machines; /* as keys */
    bool *paired;
};

static const json_t *case_of(const json_t *run)
{
    return json_object_get(run, "case");
}

static const char *machine_of(const json_t *run)
{
    return json_get_text_or(run, "machine", "");
}

static struct side side_of(const json_t *runs, const struct setting *varied, const json_t *value)
{
    struct side side = {json_array(), json_object(), xcalloc(json_array_size(runs), sizeof(bool))};
    FOR_EACH_ITEM (run, i, runs) {
        if (varied && !json_equal(json_object_get(case_of(run), varied->name), value))
            continue;
        json_array_append(side.runs, run);
        json_object_set_new(side.machines, machine_of(run), json_true());
    }
    return side;
}

static json_t *finish_side(struct side *side)
{
    json_t *alone = json_array();
    FOR_EACH_ITEM (run, i, side->runs)
        if (!side->paired[i])
            json_array_append(alone, run);
    json_decref(side->runs);
    json_decref(side->machines);
    free(side->paired);
    return alone;
}

enum likeness { UNLIKE, LIKE_BY_DEFAULTS, LIKE, LIKE_WITH_LABEL };

static bool differs_beyond_defaults(const json_t *a, const json_t *b, const struct setting *varied)
{
    for (const struct setting *setting = setting_table; !setting->of_job; setting++) {
        const json_t *first = json_object_get(a, setting->name);
        const json_t *second = json_object_get(b, setting->name);
        if (setting != varied && first && second && !json_equal(first, second) &&
            !(value_is_default(setting, a) && value_is_default(setting, b)))
            return true;
    }
    return false;
}

/* The varied setting may bring settings of its own, or other defaults, along. */
static enum likeness likeness_of(const json_t *base, const json_t *other,
                                 const struct setting *varied)
{
    for (const struct setting *setting = setting_table; varied && !setting->of_job; setting++) {
        const json_t *first = json_object_get(case_of(base), setting->name);
        const json_t *second = json_object_get(case_of(other), setting->name);
        if (setting != varied && first && second && !json_equal(first, second))
            return differs_beyond_defaults(case_of(base), case_of(other), varied)
                       ? UNLIKE
                       : LIKE_BY_DEFAULTS;
    }
    /* Where one case runs under several labels, the labels say which belong together. */
    const char *label = json_get_text(base, "label");
    return label && json_text_is(other, "label", label) ? LIKE_WITH_LABEL : LIKE;
}

/* Runs can only match within a bucket, which keeps large sides from being compared all with all. */
static const char *bucket_of(const json_t *run, const struct pairing_rule *rule)
{
    if (rule->any_two || (rule->varied && rule->varied->defines_work))
        return "";
    return json_get_text_or(run, rule->varied ? "work" : "name", "");
}

/* A machine that is on both sides is compared with itself alone. */
static bool machines_match(const struct side sides[2], const char *base, const char *other)
{
    return string_is(base, other) ||
           !(json_object_get(sides[1].machines, base) || json_object_get(sides[0].machines, other));
}

/* A run pairs with the likest on each machine. If that one failed, it stays alone. */
static void pair_one(struct side sides[2], size_t index, const json_t *candidates,
                     const struct pairing_rule *rule, json_t *pairs)
{
    json_t *base = json_array_get(sides[0].runs, index);
    json_t *likest = json_object();
    FOR_EACH_ITEM (position, i, candidates) {
        const json_t *other = json_array_get(sides[1].runs, (size_t)json_integer_value(position));
        enum likeness likeness = likeness_of(base, other, rule->varied);
        if (likeness > json_get_integer(likest, machine_of(other)))
            json_set_integer(likest, machine_of(other), likeness);
    }
    FOR_EACH_ITEM (position, i, candidates) {
        size_t other_index = (size_t)json_integer_value(position);
        json_t *other = json_array_get(sides[1].runs, other_index);
        enum likeness likeness = likeness_of(base, other, rule->varied);
        if (likeness == UNLIKE || likeness < json_get_integer(likest, machine_of(other)) ||
            !machines_match(sides, machine_of(base), machine_of(other)) ||
            !json_text_is(base, "state", "done") || !json_text_is(other, "state", "done"))
            continue;
        json_array_append_new(pairs, json_pack("[O, O]", base, other));
        sides[0].paired[index] = sides[1].paired[other_index] = true;
    }
    json_decref(likest);
}

json_t *pairing_match(const json_t *base_runs, const json_t *other_runs,
                      const struct pairing_rule *rule)
{
    struct side sides[2] = {side_of(base_runs, rule->varied, rule->base_value),
                            side_of(other_runs, rule->varied, rule->other_value)};
    json_t *buckets = json_object();
    FOR_EACH_ITEM (run, i, sides[1].runs) {
        if (!json_object_get(buckets, bucket_of(run, rule)))
            json_object_set_new(buckets, bucket_of(run, rule), json_array());
        json_array_append_new(json_object_get(buckets, bucket_of(run, rule)),
                              json_integer((json_int_t)i));
    }
    json_t *pairs = json_array();
    FOR_EACH_ITEM (run, i, sides[0].runs)
        pair_one(sides, i, json_object_get(buckets, bucket_of(run, rule)), rule, pairs);
    json_decref(buckets);
    json_t *only_in_base = finish_side(&sides[0]);
    return json_pack("{s:o, s:o, s:o}", "pairs", pairs, "only_in_base", only_in_base,
                     "only_in_other", finish_side(&sides[1]));
}
