#include "analysis/ranking.h"

#include "analysis/comparison.h"
#include "analysis/differences.h"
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
RECORD_TYPE(ranking_type, "Ranking", "The runs of a job that did the same work, fastest first.") = {
    FIELD(work, 0),
    FIELD(machine, NULLABLE),
    NESTED(rows, FIELD_RECORDS, place_type, 0),
    {0},
};
#undef RECORD

struct score {
    double cost; /* less is better; infinite for a run without a result */
    int64_t position;
};

/* It goes by the median that the run shows, which another tool may have worked out its own way. */
static double cost_of(const struct run *run, const struct metric *metric)
{
    double median = metric->stated ? metric->stated(metric, run) : NAN;
    if (isnan(median))
        median = metric_median(metric, run);
    if (run->state != RUN_DONE || isnan(median))
        return INFINITY;
    return metric->higher_is_better ? -median : median;
}

static int by_cost(const void *left, const void *right)
{
    const struct score *a = left;
    const struct score *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->position > b->position) - (a->position < b->position);
}

static struct contrast judge_among(const struct evidence *evidence, size_t pairs)
{
    return evidence_judge(evidence, evidence->p_value * (double)pairs, pairs);
}

/* `rows` are sorted, and all have a result. */
static void give_ranks(struct arena *arena, struct place *rows, size_t count, struct runs runs,
                       const struct metric *metric)
{
    /* Sorting looked at every pair, so they all share the chance of a false verdict. */
    size_t pairs = count * (count - 1) / 2;
    const struct run *best = &runs.items[rows[0].position];
    size_t leader = 0; /* the first of the rows that share the present rank */
    rows[0].rank = 1;
    for (size_t i = 1; i < count; i++) {
        const struct run *run = &runs.items[rows[i].position];
        struct evidence evidence = evidence_gather(best, run, metric);
        rows[i].contrast = ARENA_NEW(arena, struct contrast, 1);
        rows[i].causes = ARENA_NEW(arena, struct causes, 1);
        *rows[i].contrast = judge_among(&evidence, pairs);
        *rows[i].causes = differences_as_causes(arena, best, run);
        if (leader)
            evidence = evidence_gather(&runs.items[rows[leader].position], run, metric);
        if (judge_among(&evidence, pairs).verdict == VERDICT_SLOWER ||
            (pairs > 1 && evidence_stands_out(&evidence, pairs)))
            leader = i;
        rows[i].rank = (int64_t)leader + 1;
    }
}

static struct ranking rank_group(struct arena *arena, struct runs runs, struct integers positions,
                                 const struct metric *metric)
{
    size_t count = positions.count;
    struct score *scores = ARENA_NEW(arena, struct score, count);
    for (size_t i = 0; i < count; i++)
        scores[i] =
            (struct score){cost_of(&runs.items[positions.items[i]], metric), positions.items[i]};
    list_sort(scores, count, sizeof *scores, by_cost);

    struct place *rows = ARENA_NEW(arena, struct place, count);
    size_t with_result = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] =
            (struct place){runs.items[scores[i].position].id, scores[i].position, NONE, NULL, NULL};
        with_result += isfinite(scores[i].cost);
    }
    if (with_result)
        give_ranks(arena, rows, with_result, runs, metric);
    const struct run *first = &runs.items[rows[0].position];
    return (struct ranking){
        first->work ? first->work : "", first->machine, {.items = rows, .count = count}};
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
