#include "analysis/comparison.h"

#include "analysis/answer.h"
#include "analysis/groups.h"

#include <math.h>

/* A smaller move in another metric is not worth a mention. */
#define MIN_OTHER_CHANGE 0.01

#define RECORD struct unfinished_run
RECORD_TYPE(unfinished_run_type, "NotDone", "A run that has no result.") = {
    FIELD(side, OPTIONAL, "In a comparison: base or other."),
    FIELD(name, 0),
    FIELD(machine, 0),
    CHOICE(state, run_state_names, 0),
    FIELD(error, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct compared_side
PRIVATE_RECORD_TYPE(side_type, "Origin", "What all runs of a side have in common.") = {
    NESTED(origin, FIELD_EMBEDDED, origin_type, 0),
    FIELD(commit_url, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct comparison
RECORD_TYPE(comparison_type, "Comparison", "Equal cases of two sides.") = {
    FIELD(answer, 0, "What it comes to, in a sentence for a person."),
    FIELD_NAMED("metric", metrics.name, 0, "One name, several with commas, or `all`."),
    FIELD_NAMED("metrics", recorded, 0, "The metrics that the paired runs have."),
    NESTED(base, FIELD_RECORD, side_type, 0),
    NESTED(other, FIELD_RECORD, side_type, 0),
    NESTED(rows, FIELD_RECORDS, comparison_row_type, 0),
    FIELD(geomean_ratio, NULLABLE, "Null for several metrics."),
    FIELD(only_in_base, 0),
    FIELD(only_in_other, 0),
    NESTED(not_done, FIELD_RECORDS, unfinished_run_type, 0),
    FIELD(notes, 0),
    NESTED(gate, FIELD_POINTER, gate_type, OPTIONAL),
    {0},
};

struct test {
    struct run_pair pair;
    struct evidence evidence;
};
DEFINE_LIST(tests, struct test);

static void add_test(struct arena *arena, struct tests *tests, struct run_pair pair,
                     const struct metric *metric)
{
    LIST_ADD(arena, tests, {pair, evidence_gather(pair.base, pair.other, metric)});
}

/* Other cases or other machines differ for reasons of their own, which say nothing about drift. */
static bool is_repetition(struct run_pair pair)
{
    return string_is(pair.base->name, pair.other->name) &&
           string_is(pair.base->machine, pair.other->machine);
}

static void add_histories(struct tests tests, struct history_source history)
{
    LOCAL_ARENA(scratch);
    struct groups by_metric = {0};
    for (size_t i = 0; i < tests.count; i++)
        groups_add(&scratch, &by_metric, tests.items[i].evidence.metric->name, i);
    FOR_EACH (group, by_metric.list) {
        struct numbers gaps = {0};
        FOR_EACH (position, (*group)->positions)
            if (is_repetition(tests.items[*position].pair))
                LIST_ADD(&scratch, &gaps, log(tests.items[*position].evidence.ratio.value));
        struct variation drift = drift_among(gaps);
        FOR_EACH (position, (*group)->positions)
            evidence_add_history(&tests.items[*position].evidence, tests.items[*position].pair,
                                 history, drift);
    }
}

static struct comparison_rows judge(struct arena *arena, struct tests tests,
                                    struct history_source history)
{
    size_t count = tests.count;
    add_histories(tests, history);
    double *p_values = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        p_values[i] = evidence_p(&tests.items[i].evidence, count);
    stats_adjust_for_many(p_values, count);
    struct comparison_row *rows = ARENA_NEW(arena, struct comparison_row, count);
    for (size_t i = 0; i < count; i++) {
        struct run_pair pair = tests.items[i].pair;
        const struct evidence *evidence = &tests.items[i].evidence;
        rows[i] = (struct comparison_row){
            .name = pair.base->name,
            .metric = evidence->metric->name,
            .unit = evidence->metric->unit,
            .better = metric_better(evidence->metric),
            .contrast = evidence_judge(evidence, p_values[i], count),
            .history_p_value = evidence->history_p,
            .adjusted_p_value = p_values[i],
            .provisional = evidence->provisional,
            .causes = differences_as_causes(arena, pair.base, pair.other),
            .base = evidence->base,
            .other = evidence->other,
            .base_run = pair.base,
            .other_run = pair.other,
            .sample_margin = evidence->sample_margin,
            .history_margin = evidence->history_margin,
        };
    }
    return (struct comparison_rows){.items = rows, .count = count};
}

struct comparison_rows comparison_judge(struct arena *arena, struct run_pairs pairs,
                                        const struct metric *metric, struct history_source history)
{
    LOCAL_ARENA(scratch);
    struct tests tests = {0};
    FOR_EACH (pair, pairs)
        add_test(&scratch, &tests, *pair, metric_as_in(arena, metric, pair->other));
    return judge(arena, tests, history);
}

static bool is_among(const struct metric *metric, struct comparison_rows rows)
{
    LOCAL_ARENA(scratch);
    FOR_EACH (row, rows)
        if (metric_is_like(metric, metric_find(&scratch, row->metric)))
            return true;
    return false;
}

/* `rows` are those of one pair, which is one of so many `pairs`. */
static struct other_changes changes_beside(struct arena *arena, struct comparison_rows rows,
                                           size_t pairs, struct history_source history)
{
    LOCAL_ARENA(scratch);
    struct run_pair pair = {rows.items[0].base_run, rows.items[0].other_run};
    struct metric_list all =
        metrics_chosen(&scratch, (struct metric_choice){.all = true}, pair.base);
    struct other_changes changes = {0};
    FOR_EACH (metric, all) {
        double before = metric_median(*metric, pair.base);
        double gap = fabs(metric_median(*metric, pair.other) - before);
        if (!(gap > MIN_OTHER_CHANGE * fabs(before)) || is_among(*metric, rows))
            continue;
        struct evidence evidence = evidence_gather(pair.base, pair.other, *metric);
        /* A history can only add doubt to samples, so it is not read where they show nothing. */
        if (evidence.smallest_p < STATS_ALPHA && evidence.p_value >= STATS_ALPHA)
            continue;
        evidence_add_history(&evidence, pair, history, (struct variation){0});
        struct contrast contrast = evidence_judge_among(&evidence, pairs * all.count);
        if (contrast.verdict == VERDICT_FASTER || contrast.verdict == VERDICT_SLOWER)
            LIST_ADD(arena, &changes,
                     {arena_strdup(arena, (*metric)->name), arena_strdup(arena, (*metric)->unit),
                      metric_better(*metric), contrast.ratio, contrast.verdict});
    }
    return changes;
}

static void add_other_changes(struct arena *arena, const struct comparison *comparison,
                              struct history_source history)
{
    struct comparison_rows rows = comparison->rows;
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && rows.items[end].base_run == rows.items[first].base_run &&
               rows.items[end].other_run == rows.items[first].other_run)
            end++;
        struct comparison_rows of_pair = {.items = rows.items + first, .count = end - first};
        struct other_changes changes =
            changes_beside(arena, of_pair, comparison->pairing.pairs.count, history);
        FOR_EACH (row, of_pair)
            row->also_changed = changes;
    }
}

static struct strings names_of(struct arena *arena, struct run_pointers unpaired, const char *side,
                               struct unfinished_runs *not_done)
{
    struct strings names = {0};
    FOR_EACH (run, unpaired) {
        LIST_ADD(arena, &names, (*run)->name);
        if ((*run)->state != RUN_DONE)
            LIST_ADD(arena, not_done,
                     {side, (*run)->name, (*run)->machine, (*run)->state, (*run)->error});
    }
    return names;
}

static double geometric_mean(struct comparison_rows rows)
{
    double sum = 0;
    double count = 0;
    FOR_EACH (row, rows) {
        /* Two benchmarks may give one counter opposite directions. */
        if (row->better != rows.items[0].better)
            return NAN;
        sum += row->contrast.ratio > 0 ? log(row->contrast.ratio) : 0;
        count += row->contrast.ratio > 0;
    }
    return exp(sum / count);
}

void comparison_note_dropped(struct arena *arena, struct strings *notes, struct run_pairs pairs)
{
    size_t count = 0;
    FOR_EACH (pair, pairs)
        count += pair->base->dropped || pair->other->dropped;
    if (count)
        STRINGS_ADDF(arena, notes,
                     "In %zu of %zu pairs, a run's samples were dropped for their age "
                     "(--keep-samples). The medians are as measured, but only the history of the "
                     "series can give an interval or a verdict",
                     count, pairs.count);
}

/* For a metric that no pair has on both sides. */
static const char *who_lacks(struct comparison_rows rows, const char *metric)
{
    bool in_base = false;
    bool in_other = false;
    FOR_EACH (row, rows) {
        in_base |= string_is(row->metric, metric) && !isnan(row->base.median);
        in_other |= string_is(row->metric, metric) && !isnan(row->other.median);
    }
    return in_base && in_other ? "No pair of runs"
           : in_base           ? "No run of the other side"
           : in_other          ? "No run of the base"
                               : "No run";
}

struct comparison comparison_of(struct arena *arena, const struct pairing *pairing,
                                struct metric_choice metrics, struct history_source history)
{
    struct run_pointers bases = {0};
    FOR_EACH (pair, pairing->pairs)
        LIST_ADD(arena, &bases, pair->base);
    metrics = metric_choice_among(arena, metrics, bases.items, bases.count);
    struct comparison result = {.pairing = *pairing, .metrics = metrics};
    bool single = metrics.list.count == 1;
    struct tests tests = {0};
    FOR_EACH (pair, pairing->pairs) {
        metric_names_add(arena, &result.recorded, pair->base);
        metric_names_add(arena, &result.recorded, pair->other);
        struct metric_list chosen = metrics_chosen(arena, metrics, pair->base);
        /* Of several metrics, each case has a row only for those that it recorded. */
        FOR_EACH (metric, chosen)
            if (single || !isnan(metric_median(*metric, pair->base)) ||
                !isnan(metric_median(*metric, pair->other)))
                add_test(arena, &tests, *pair, metric_as_in(arena, *metric, pair->other));
    }
    result.rows = judge(arena, tests, history);
    if (!metrics.all)
        add_other_changes(arena, &result, history);
    result.geomean_ratio = single ? geometric_mean(result.rows) : NAN;
    result.only_in_base = names_of(arena, pairing->only_in_base, "base", &result.not_done);
    result.only_in_other = names_of(arena, pairing->only_in_other, "other", &result.not_done);

    struct index recorded = {0};
    FOR_EACH (row, result.rows)
        if (!isnan(row->base.median) && !isnan(row->other.median))
            index_set(arena, &recorded, row->metric, row);
    FOR_EACH (metric, metrics.list)
        if (pairing->pairs.count && !index_get(&recorded, (*metric)->name))
            LIST_ADD(arena, &result.unrecorded, *metric);
    FOR_EACH (metric, result.unrecorded)
        LIST_ADD(arena, &result.notes,
                 metric_absence(arena, *metric, who_lacks(result.rows, (*metric)->name)));
    comparison_note_dropped(arena, &result.notes, pairing->pairs);
    result.answer = answer_of_comparison(arena, &result);
    return result;
}
