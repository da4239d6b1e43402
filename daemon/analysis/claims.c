/* Judges a job's claims: bounds on the ratio of two cases, and limits on a metric itself. */
#include "analysis/findings.h"

#include <math.h>

/* What one run says about a claim. */
struct finding {
    struct ratio measured; /* a ratio, or for a limit a value */
    double min;            /* a missing bound is NaN */
    double max;
};

static const struct run *done_run(struct runs runs, int64_t position)
{
    bool exists = position >= 0 && (size_t)position < runs.count;
    return exists && runs.items[position].state == RUN_DONE ? &runs.items[position] : NULL;
}

/* Cases that are ranked together get the ranking's own interval, so that the two cannot disagree.
 */
static struct finding of_ratio(const struct claim *claim, const struct metric *metric,
                               struct runs runs, const struct run *run)
{
    const struct run *base = &runs.items[claim->base_run];
    size_t ranked = 0;
    FOR_EACH (rival, runs)
        ranked += rival->state == RUN_DONE && string_is(rival->work, base->work);
    size_t pairs = string_is(run->work, base->work) && ranked > 2 ? ranked * (ranked - 1) / 2 : 1;
    struct evidence evidence = evidence_gather(base, run, metric);
    struct interval interval = evidence_judge_among(&evidence, pairs).ratio_ci;
    return (struct finding){
        {evidence.ratio.value, interval.low, interval.high}, claim->min_ratio, claim->max_ratio};
}

static struct finding of_limit(struct arena *arena, const struct claim *claim,
                               const struct metric *metric, const struct run *run)
{
    struct ratio measured = stats_median_interval(metric_samples(arena, metric, run));
    measured.value = metric_median(metric, run);
    return (struct finding){measured, claim->min, claim->max};
}

/* Every comparison with a missing bound or interval is false. */
static enum claim_verdict verdict_of(struct finding finding)
{
    struct ratio measured = finding.measured;
    if (measured.high < finding.min || measured.low > finding.max)
        return CLAIM_DOES_NOT_HOLD;
    bool outside = measured.low < finding.min || measured.high > finding.max;
    return outside || isnan(measured.low) ? CLAIM_UNCLEAR : CLAIM_HOLDS;
}

static void take_finding(struct claim *claim, struct finding finding, const struct run *run)
{
    claim->verdict = verdict_of(finding);
    *(claim->base ? &claim->ratio : &claim->value) = finite_or_nan(finding.measured.value);
    *(claim->base ? &claim->ratio_ci : &claim->value_ci) = interval_of(finding.measured);
    if (claim->labels.kind == VALUE_LIST)
        claim->worst_case = run->label;
    else if (claim->case_runs.count > 1)
        claim->worst_case = run->label ? run->label : run->name;
}

/* The worst case decides. The verdicts are declared from the best to the worst. */
void claim_judge(struct arena *arena, struct claim *claim, struct runs runs)
{
    const struct metric *metric = metric_find(arena, claim->metric);
    if (!metric || (claim->base && !done_run(runs, claim->base_run)))
        return;
    enum claim_verdict worst = CLAIM_NOT_RUN;
    double least_slack = NAN; /* the factor by which the worst figure lies inside its bounds */
    bool incomplete = false;
    FOR_EACH (position, claim->case_runs) {
        const struct run *run = done_run(runs, *position);
        bool absent = run && !claim->base && isnan(metric_median(metric, run));
        if (absent)
            claim->note =
                metric_absence(arena, metric, arena_printf(arena, "no sample of %s", run->name));
        incomplete |= !run || absent;
        if (!run || absent)
            continue;
        struct finding finding =
            claim->base ? of_ratio(claim, metric, runs, run) : of_limit(arena, claim, metric, run);
        double slack =
            fmin(finding.measured.value / finding.min, finding.max / finding.measured.value);
        if (verdict_of(finding) > worst || (verdict_of(finding) == worst && slack < least_slack)) {
            take_finding(claim, finding, run);
            worst = claim->verdict;
            least_slack = slack;
        }
    }
    if (incomplete && worst == CLAIM_HOLDS)
        claim->verdict = CLAIM_UNCLEAR;
}

static bool is_deleted(struct runs runs, int64_t position)
{
    return position >= 0 && ((size_t)position >= runs.count || !runs.items[position].id);
}

void claim_follow_deletion(struct arena *arena, struct claim *claim, struct runs runs)
{
    bool affected = claim->base && is_deleted(runs, claim->base_run);
    FOR_EACH (position, claim->case_runs)
        affected |= is_deleted(runs, *position);
    if (!affected)
        return;
    claim->verdict = CLAIM_NOT_RUN;
    claim->ratio = claim->value = NAN;
    claim->ratio_ci = claim->value_ci = (struct interval){NAN, NAN};
    claim->worst_case = NULL;
    claim_judge(arena, claim, runs);
    claim->note = "one of its runs was deleted";
}
