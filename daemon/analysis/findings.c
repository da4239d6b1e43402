#include "analysis/findings.h"

#include "analysis/explanation.h"
#include "analysis/groups.h"

#include <math.h>

#define RECORD struct place
PRIVATE_RECORD_TYPE(place_type, "Place",
                    "A run against the fastest. Those that cannot be told apart share a rank.") = {
    FIELD(run_id, 0),
    FIELD(position, 0, "Among the job's runs."),
    FIELD(rank, NULLABLE),
    NESTED(contrast, FIELD_POINTER, contrast_type, INLINE),
    NESTED(causes, FIELD_POINTER, causes_type, INLINE),
    {0},
};
#undef RECORD

#define RECORD struct ranking
PRIVATE_RECORD_TYPE(ranking_type, "Ranking",
                    "The runs of a job that did the same work, fastest first.") = {
    FIELD(work, 0),
    FIELD(machine, NULLABLE),
    NESTED(rows, FIELD_RECORDS, place_type, 0),
    {0},
};
#undef RECORD

static int by_cost(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->position > b->position) - (a->position < b->position);
}

static struct ranking rank_group(struct arena *arena, struct runs runs, struct integers positions,
                                 const struct metric *metric)
{
    struct place *rows = ARENA_NEW(arena, struct place, positions.count);
    size_t ranked = 0;
    for (size_t i = 0; i < positions.count; i++) {
        const struct run *run = &runs.items[positions.items[i]];
        /* It goes by the median that the run shows, which another tool may work out its own way. */
        double median = metric->stated ? metric->stated(metric, run) : NAN;
        median = isnan(median) ? metric_median(metric, run) : median;
        rows[i] = (struct place){run->id, positions.items[i], INFINITY, .rank = NONE};
        if (run->state == RUN_DONE && !isnan(median))
            rows[i].cost = metric->higher_is_better ? -median : median;
        ranked += isfinite(rows[i].cost);
    }
    list_sort(rows, positions.count, sizeof *rows, by_cost);
    /* Sorting looked at every pair, so they all share the chance of a false verdict. */
    size_t pairs = ranked * (ranked - 1) / 2;
    const struct run *best = &runs.items[rows[0].position];
    size_t leader = 0; /* the first of the rows that share the present rank */
    rows[0].rank = ranked ? 1 : NONE;
    for (size_t i = 1; i < ranked; i++) {
        const struct run *run = &runs.items[rows[i].position];
        struct evidence evidence = evidence_gather(best, run, metric);
        rows[i].contrast = ARENA_NEW(arena, struct contrast, 1);
        rows[i].causes = ARENA_NEW(arena, struct causes, 1);
        *rows[i].contrast = evidence_judge(&evidence, evidence.p_value * (double)pairs, pairs);
        *rows[i].causes = differences_as_causes(arena, best, run);
        if (leader)
            evidence = evidence_gather(&runs.items[rows[leader].position], run, metric);
        struct contrast step = evidence_judge(&evidence, evidence.p_value * (double)pairs, pairs);
        if (step.verdict == VERDICT_SLOWER || (pairs > 1 && evidence_stands_out(&evidence, pairs)))
            leader = i;
        rows[i].rank = (int64_t)leader + 1;
    }
    return (struct ranking){
        best->work ? best->work : "", best->machine, {rows, positions.count, 0}};
}

struct rankings rankings_of(struct arena *arena, struct runs runs, const struct metric *metric)
{
    /* The runs of a parent's children were not interleaved, so each child has its own rankings. */
    struct groups groups = {0};
    FOR_EACH (run, runs)
        groups_add(arena, &groups,
                   arena_printf(arena, "%s %s", run->job_id ? run->job_id : "",
                                run->work ? run->work : ""),
                   (size_t)(run - runs.items));
    struct rankings rankings = {0};
    FOR_EACH (group, groups.list)
        LIST_ADD(arena, &rankings, rank_group(arena, runs, (*group)->positions, metric));
    return rankings;
}

#define RECORD struct job_view
RECORD_TYPE(job_view_type, "Job", "A submitted spec, or an import.") = {
    NESTED(job, FIELD_EMBEDDED, job_type, 0),
    NESTED(runs, FIELD_RECORDS, run_type, 0),
    NESTED(ranking, FIELD_RECORDS, ranking_type, 0),
    NESTED(matrix, FIELD_POINTER, matrix_type, NULLABLE),
    {0},
};

static const struct run *done_run(struct runs runs, int64_t position)
{
    bool exists = position >= 0 && (size_t)position < runs.count;
    return exists && runs.items[position].state == RUN_DONE ? &runs.items[position] : NULL;
}

/* The worst case decides. The verdicts are declared from the best to the worst. */
static void judge_claim(struct arena *arena, struct claim *claim, struct runs runs)
{
    const struct metric *metric = metric_find(arena, claim->metric);
    const struct run *base = done_run(runs, claim->base_run);
    enum claim_verdict worst = CLAIM_NOT_RUN;
    double least_slack = NAN; /* the factor by which the worst ratio lies inside its bounds */
    bool incomplete = false;
    FOR_EACH (position, claim->case_runs) {
        const struct run *run = done_run(runs, *position);
        incomplete |= !run;
        if (!metric || !base || !run)
            continue;
        struct ratio ratio =
            stats_ratio(metric_samples(arena, metric, base), metric_samples(arena, metric, run));
        /* A missing bound or interval is NaN, so every comparison with it is false. */
        bool outside = ratio.low < claim->min_ratio || ratio.high > claim->max_ratio;
        enum claim_verdict verdict = outside || isnan(ratio.low) ? CLAIM_UNCLEAR : CLAIM_HOLDS;
        if (ratio.high < claim->min_ratio || ratio.low > claim->max_ratio)
            verdict = CLAIM_DOES_NOT_HOLD;
        double slack = fmin(ratio.value / claim->min_ratio, claim->max_ratio / ratio.value);
        if (verdict > worst || (verdict == worst && slack < least_slack)) {
            claim->verdict = worst = verdict;
            least_slack = slack;
            claim->ratio = finite_or_nan(ratio.value);
            claim->ratio_ci = interval_of(ratio);
            claim->worst_case = claim->labels.kind == VALUE_LIST ? run->label : NULL;
        }
    }
    if (incomplete && worst == CLAIM_HOLDS)
        claim->verdict = CLAIM_UNCLEAR;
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
