#include "analysis/comparison.h"

#include "analysis/groups.h"
#include "spec/settings.h"

#include <math.h>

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
        bool differs = value && !value_equal(entry->value, *value);
        const struct setting *setting = differs ? setting_find(entry->name) : NULL;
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

struct pairing pairing_match(struct arena *arena, struct runs base, struct runs other,
                             const struct pairing_rule *rule)
{
    struct side sides[2] = {select_side(arena, base, rule->varied, rule->base_value),
                            select_side(arena, other, rule->varied, rule->other_value)};
    struct groups buckets = {0};
    for (size_t i = 0; i < other.count; i++)
        if (sides[1].alone[i])
            groups_add(arena, &buckets, bucket_of(&other.items[i], rule), i);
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

#define RECORD struct unfinished_run
PRIVATE_RECORD_TYPE(unfinished_type, "NotDone", "A run that has no result.") = {
    FIELD(side, 0, "base or other."),
    FIELD(name, 0),
    CHOICE(state, run_state_names, 0),
    FIELD(error, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct gate
PRIVATE_RECORD_TYPE(gate_type, "Gate", "With `gate_percent`.") = {
    FIELD(percent, 0),
    FIELD(passed, 0),
    FIELD(failures, 0),
    {0},
};
#undef RECORD

#define RECORD struct comparison
RECORD_TYPE(comparison_type, "Comparison", "Equal cases of two sides.") = {
    FIELD_NAMED("metric", metric_name, 0),
    NESTED(rows, FIELD_RECORDS, comparison_row_type, 0),
    FIELD(geomean_ratio, NULLABLE),
    FIELD(only_in_base, 0),
    FIELD(only_in_other, 0),
    NESTED(not_done, FIELD_RECORDS, unfinished_type, 0),
    NESTED(gate, FIELD_POINTER, gate_type, OPTIONAL),
    {0},
};

double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

struct interval interval_of(struct ratio ratio)
{
    return isfinite(ratio.low) && isfinite(ratio.high) ? (struct interval){ratio.low, ratio.high}
                                                       : (struct interval){NAN, NAN};
}

struct evidence evidence_gather(const struct run *base, const struct run *other,
                                const struct metric *metric)
{
    LOCAL_ARENA(scratch);
    struct numbers first = metric_samples(&scratch, metric, base);
    struct numbers second = metric_samples(&scratch, metric, other);
    struct evidence evidence = {
        .metric = metric,
        .base = {base->id, base->name, base->label, base->machine, (int64_t)first.count,
                 metric_median(metric, base)},
        .other = {other->id, other->name, other->label, other->machine, (int64_t)second.count,
                  metric_median(metric, other)},
        .ratio = stats_ratio(first, second),
        .p_value = stats_rank_test(first, second),
        .smallest_p = stats_smallest_p(first.count, second.count),
    };
    /* An imported run may have a median and no samples. */
    evidence.ratio.value = evidence.other.median / evidence.base.median;
    return evidence;
}

bool evidence_stands_out(const struct evidence *evidence, size_t tests)
{
    const double z = 1.96;
    double widening = sqrt(z * z + 2 * log((double)tests)) / z;
    const struct ratio *ratio = &evidence->ratio;
    return fabs(log(ratio->value)) > widening * log(ratio->high / ratio->value);
}

struct contrast evidence_judge(const struct evidence *evidence, double adjusted_p, size_t tests)
{
    enum verdict verdict = VERDICT_TOO_FEW_SAMPLES;
    /* A wide gap that the test cannot confirm is a lack of evidence, not a lack of difference. */
    bool could_have_told = evidence->smallest_p * (double)tests < STATS_ALPHA;
    if (could_have_told && !(tests > 1 && evidence_stands_out(evidence, tests)))
        verdict = VERDICT_NO_CLEAR_DIFFERENCE;
    bool rose = evidence->other.median > evidence->base.median;
    if (evidence->smallest_p < STATS_ALPHA && adjusted_p < STATS_ALPHA &&
        evidence->other.median != evidence->base.median)
        verdict = rose == evidence->metric->higher_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
    return (struct contrast){finite_or_nan(evidence->ratio.value), interval_of(evidence->ratio),
                             evidence->p_value, verdict};
}

/* Samples of different jobs were not interleaved, so a rank test takes drift for a difference. The
 * gap must also stand out from how the two series move from job to job anyway. */
static void weigh_against_history(struct comparison_row *row, struct evidence *evidence,
                                  struct run_pair pair, struct history_source history)
{
    LOCAL_ARENA(scratch);
    const struct metric *metric = evidence->metric;
    struct numbers medians = history.read(&scratch, history.context, pair.base, pair.other, metric);
    struct variation base = stats_variation(medians);
    /* If the series has no other jobs around one run, it has none around the other. */
    if (medians.count || !string_is(pair.base->series_id, pair.other->series_id))
        medians = history.read(&scratch, history.context, pair.other, pair.base, metric);
    struct variation other = stats_variation(medians);
    row->provisional = !base.freedom || !other.freedom;
    base = base.freedom ? base : other;
    other = other.freedom ? other : base;
    if (!base.freedom)
        return;
    struct ratio *ratio = &evidence->ratio;
    double error = hypot(base.deviation, other.deviation);
    double freedom = fmin(base.freedom, other.freedom);
    double gap = stats_logarithm(evidence->other.median) - stats_logarithm(evidence->base.median);
    double margin = exp(stats_student_critical(STATS_ALPHA, freedom) * error);
    row->history_p_value = stats_student_p(gap / error, freedom);
    ratio->low = fmin(ratio->low, ratio->value / margin);
    ratio->high = fmax(ratio->high, ratio->value * margin);

    /* Many tools give one figure per run. Their series' histories are then all the evidence. */
    if (pair.base->source && pair.other->source && !row->provisional &&
        evidence->smallest_p >= STATS_ALPHA && !isnan(row->history_p_value + ratio->value)) {
        evidence->p_value = row->history_p_value;
        evidence->smallest_p = 0;
    }
}

struct comparison_rows comparison_judge(struct arena *arena, struct run_pairs pairs,
                                        const struct metric *metric, struct history_source history)
{
    size_t count = pairs.count;
    struct comparison_row *rows = ARENA_NEW(arena, struct comparison_row, count);
    LOCAL_ARENA(scratch);
    struct evidence *evidence = ARENA_NEW(&scratch, struct evidence, count);
    double *p_values = ARENA_NEW(&scratch, double, count);
    for (size_t i = 0; i < count; i++) {
        struct run_pair pair = pairs.items[i];
        evidence[i] = evidence_gather(pair.base, pair.other, metric);
        rows[i] = (struct comparison_row){
            .name = pair.base->name,
            .history_p_value = NAN,
            .causes = differences_as_causes(arena, pair.base, pair.other),
            .base = evidence[i].base,
            .other = evidence[i].other,
        };
        if (!string_is(pair.base->job_id, pair.other->job_id))
            weigh_against_history(&rows[i], &evidence[i], pair, history);
        double p = evidence[i].p_value;
        p_values[i] = rows[i].history_p_value > p ? rows[i].history_p_value : p;
    }
    stats_adjust_for_many(p_values, count);
    for (size_t i = 0; i < count; i++) {
        rows[i].adjusted_p_value = p_values[i];
        rows[i].contrast = evidence_judge(&evidence[i], p_values[i], count);
    }
    return (struct comparison_rows){.items = rows, .count = count};
}

static struct strings names_of(struct arena *arena, struct run_pointers unpaired, const char *side,
                               struct unfinished_runs *not_done)
{
    struct strings names = {0};
    FOR_EACH (run, unpaired) {
        LIST_ADD(arena, &names, (*run)->name);
        if ((*run)->state != RUN_DONE)
            LIST_ADD(arena, not_done, {side, (*run)->name, (*run)->state, (*run)->error});
    }
    return names;
}

struct comparison comparison_of(struct arena *arena, const struct pairing *pairing,
                                const struct metric *metric, struct history_source history)
{
    struct comparison result = {.metric = metric, .metric_name = metric->name};
    result.rows = comparison_judge(arena, pairing->pairs, metric, history);
    double sum = 0;
    double count = 0;
    FOR_EACH (row, result.rows) {
        sum += row->contrast.ratio > 0 ? log(row->contrast.ratio) : 0;
        count += row->contrast.ratio > 0;
    }
    result.geomean_ratio = exp(sum / count);
    result.only_in_base = names_of(arena, pairing->only_in_base, "base", &result.not_done);
    result.only_in_other = names_of(arena, pairing->only_in_other, "other", &result.not_done);
    return result;
}

struct gate *comparison_gate(struct arena *arena, const struct comparison *comparison,
                             double percent)
{
    struct strings failures = {0};
    if (!comparison->rows.count)
        LIST_ADD(arena, &failures, "no case matched");
    FOR_EACH (name, comparison->only_in_base)
        STRINGS_ADDF(arena, &failures, "%s is missing, failed or unfinished", *name);
    FOR_EACH (row, comparison->rows) {
        if (string_is(row->base.run_id, row->other.run_id))
            STRINGS_ADDF(arena, &failures, "%s has no usable run but the base's own", row->name);
        if (row->contrast.verdict == VERDICT_TOO_FEW_SAMPLES)
            STRINGS_ADDF(arena, &failures, "%s has too few samples", row->name);
        /* The ratio is unknown when the base is 0, and then no loss is within the limit. */
        double ratio = row->contrast.ratio;
        bool within = comparison->metric->higher_is_better ? ratio >= 1 - percent / 100
                                                           : ratio <= 1 + percent / 100;
        if (row->contrast.verdict == VERDICT_SLOWER && !within)
            STRINGS_ADDF(arena, &failures, "%s is worse by more than %g%%", row->name, percent);
    }
    struct gate *gate = ARENA_NEW(arena, struct gate, 1);
    *gate = (struct gate){percent, !failures.count, strings_without_repeats(arena, failures)};
    return gate;
}
