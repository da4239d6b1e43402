#include "analysis/findings.h"

#include "analysis/explanation.h"
#include "analysis/groups.h"

#include <math.h>

#define RECORD struct job_view
RECORD_TYPE(job_view_type, "Job", "A submitted spec, or an import.") = {
    NESTED(job, FIELD_EMBEDDED, job_type, 0),
    NESTED(runs, FIELD_RECORDS, run_type, 0),
    NESTED(ranking, FIELD_RECORDS, ranking_type, 0),
    NESTED(matrix, FIELD_POINTER, matrix_type, NULLABLE),
    {0},
};
#undef RECORD

/* A claim about one of its cases. */
struct judgement {
    enum claim_verdict verdict;
    struct ratio ratio;
    double slack; /* the factor by which the ratio lies inside its bounds */
    const char *label;
};

/* A missing bound is NaN, and so is a missing interval. Every comparison with them is false. */
static struct judgement judge_case(struct arena *arena, const struct claim *claim,
                                   const struct metric *metric, const struct run *base,
                                   const struct run *run)
{
    double min = claim->min_ratio;
    double max = claim->max_ratio;
    struct ratio ratio =
        stats_ratio(metric_samples(arena, metric, base), metric_samples(arena, metric, run));
    enum claim_verdict verdict = CLAIM_UNCLEAR;
    if (ratio.high < min || ratio.low > max)
        verdict = CLAIM_DOES_NOT_HOLD;
    else if (!isnan(ratio.low) && !(ratio.low < min) && !(ratio.high > max))
        verdict = CLAIM_HOLDS;
    return (struct judgement){verdict, ratio, fmin(ratio.value / min, max / ratio.value),
                              run->label};
}

static const struct run *done_run(struct runs runs, int64_t position)
{
    bool exists = position >= 0 && (size_t)position < runs.count;
    return exists && runs.items[position].state == RUN_DONE ? &runs.items[position] : NULL;
}

/* The worst case decides. The verdicts are declared from the best to the worst. */
static void judge_claim(struct arena *arena, struct claim *claim, struct runs runs)
{
    const struct metric *metric = metric_find(claim->metric);
    const struct run *base = done_run(runs, claim->base_run);
    struct judgement worst = {.verdict = CLAIM_NOT_RUN};
    bool incomplete = false;
    FOR_EACH (position, claim->case_runs) {
        const struct run *run = done_run(runs, *position);
        incomplete |= !run;
        if (!metric || !base || !run)
            continue;
        struct judgement one = judge_case(arena, claim, metric, base, run);
        if (one.verdict > worst.verdict ||
            (one.verdict == worst.verdict && one.slack < worst.slack))
            worst = one;
    }
    if (worst.verdict == CLAIM_NOT_RUN)
        return;
    claim->verdict = incomplete && worst.verdict == CLAIM_HOLDS ? CLAIM_UNCLEAR : worst.verdict;
    claim->ratio = finite_or_nan(worst.ratio.value);
    claim->ratio_ci = interval_of(worst.ratio);
    if (claim->labels.kind == VALUE_LIST)
        claim->worst_case = worst.label;
}

void findings_judge(struct arena *arena, struct findings *findings, struct runs runs)
{
    FOR_EACH (claim, findings->claims)
        judge_claim(arena, claim, runs);
    if (findings->inquiry)
        explanation_from_runs(arena, findings, runs);
}

/* A column for each child that has runs. The first child that is done is the base. */
static struct matrix_columns columns_by_child(struct arena *arena, struct job_parts parts,
                                              struct runs runs)
{
    struct groups by_job = {0};
    for (size_t i = 0; i < runs.count; i++)
        groups_add(arena, &by_job, runs.items[i].job_id, i);
    struct matrix_columns columns = {0};
    bool has_base = false;
    FOR_EACH (part, parts) {
        struct matrix_column column = {.name = part->machine};
        struct integers positions = groups_find(&by_job, part->id);
        FOR_EACH (position, positions)
            LIST_ADD(arena, &column.runs, &runs.items[*position]);
        if (!positions.count)
            continue;
        struct matrix_column *at = LIST_ADD(arena, &columns, column);
        if (!has_base && part->state == JOB_DONE) {
            for (; at > columns.items; at--)
                *at = at[-1];
            *at = column;
            has_base = true;
        }
    }
    return columns;
}

struct job_view *job_view_create(struct arena *arena, const struct job *job, struct runs runs,
                                 struct history_source history)
{
    struct job_view *view = ARENA_NEW(arena, struct job_view, 1);
    *view = (struct job_view){*job, runs, rankings_of(arena, runs, DEFAULT_METRIC), NULL};
    if (job_state_is_final(job->state) && job->children.count)
        view->matrix =
            matrix_of(arena, columns_by_child(arena, job->parts, runs), DEFAULT_METRIC, history);
    return view;
}
