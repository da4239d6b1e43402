#include "analysis/findings.h"

#include "analysis/answer.h"
#include "analysis/explanation.h"
#include "analysis/groups.h"
#include "analysis/tradeoffs.h"

#include <math.h>

#define RECORD struct place
PRIVATE_RECORD_TYPE(place_type, "Place",
                    "A run against the best. Those that cannot be told apart share a rank.") = {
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
                    "The runs of a job that did the same work, the best first.") = {
    FIELD(work, 0),
    FIELD(machine, NULLABLE),
    FIELD(metric, 0),
    FIELD(answer, 0, "What it comes to, in a sentence."),
    NESTED(rows, FIELD_RECORDS, place_type, 0),
    FIELD(tradeoffs, OPTIONAL,
          "With `loop_delay`: what the fastest way of each runtime costs others."),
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

/* Those that cannot be told from the best come first, and share its rank. */
static int by_verdict(const void *left, const void *right)
{
    bool a = ((const struct place *)left)->contrast->verdict == VERDICT_SLOWER;
    bool b = ((const struct place *)right)->contrast->verdict == VERDICT_SLOWER;
    return a != b ? a - b : by_cost(left, right);
}

/* `rows` are sorted, and all have a result. */
static void set_ranks(struct arena *arena, struct runs runs, struct places rows,
                      const struct metric *metric)
{
    /* Sorting looked at every pair, so they all share the chance of a false verdict. */
    size_t pairs = rows.count * (rows.count - 1) / 2;
    const struct run *best = &runs.items[rows.items[0].position];
    for (struct place *row = rows.items + 1; row < rows.items + rows.count; row++) {
        struct evidence evidence = evidence_gather(best, &runs.items[row->position], metric);
        row->contrast = ARENA_NEW(arena, struct contrast, 1);
        row->causes = ARENA_NEW(arena, struct causes, 1);
        *row->contrast = evidence_judge_among(&evidence, pairs);
        *row->causes = differences_as_causes(arena, best, &runs.items[row->position]);
    }
    list_sort(rows.items + 1, rows.count - 1, sizeof *rows.items, by_verdict);
    size_t leader = 0; /* the first of the rows that share the present rank */
    rows.items[0].rank = 1;
    for (size_t i = 1; i < rows.count; i++) {
        enum verdict verdict = rows.items[i].contrast->verdict;
        if (leader) {
            struct evidence evidence = evidence_gather(&runs.items[rows.items[leader].position],
                                                       &runs.items[rows.items[i].position], metric);
            verdict = evidence_judge_among(&evidence, pairs).verdict;
        }
        leader = verdict == VERDICT_SLOWER ? i : leader;
        rows.items[i].rank = (int64_t)leader + 1;
    }
}

static struct ranking rank_group(struct arena *arena, struct runs runs, struct integers positions,
                                 const struct metric *metric)
{
    struct place *rows = ARENA_NEW(arena, struct place, positions.count);
    size_t ranked = 0;
    for (size_t i = 0; i < positions.count; i++) {
        const struct run *run = &runs.items[positions.items[i]];
        /* It goes by the median that the run shows, which another tool may work out its own way. */
        double median = metric_estimate(metric, run).median;
        rows[i] = (struct place){run->id, positions.items[i], INFINITY, .rank = NONE};
        if (run->state == RUN_DONE && !isnan(median))
            rows[i].cost = metric->higher_is_better ? -median : median;
        ranked += isfinite(rows[i].cost);
    }
    list_sort(rows, positions.count, sizeof *rows, by_cost);
    if (ranked)
        set_ranks(arena, runs, (struct places){.items = rows, .count = ranked}, metric);
    /* Without samples nothing tells the runs apart, and a shared rank would call them equal. */
    bool dropped = false;
    for (size_t i = 0; i < ranked; i++)
        dropped |= runs.items[rows[i].position].dropped != NULL;
    for (size_t i = 0; i < ranked && ranked > 1 && dropped; i++)
        rows[i].rank = NONE;
    const struct run *best = &runs.items[rows[0].position];
    return (struct ranking){best->work ? best->work : "",
                            best->machine,
                            metric,
                            metric->name,
                            {rows, positions.count, 0},
                            metric == DEFAULT_METRIC
                                ? tradeoffs_of(arena, runs, (struct places){rows, ranked, 0})
                                : (struct strings){0},
                            NULL};
}

struct rankings rankings_of(struct arena *arena, struct runs runs, struct metric_choice metrics)
{
    /* The runs of a parent's children were not interleaved, so each child has its own rankings. */
    struct groups groups = {0};
    FOR_EACH (run, runs)
        groups_add(arena, &groups,
                   arena_printf(arena, "%s %s", run->job_id ? run->job_id : "",
                                run->work ? run->work : ""),
                   (size_t)(run - runs.items));
    struct rankings rankings = {0};
    FOR_EACH (group, groups.list) {
        const struct run *example = &runs.items[(*group)->positions.items[0]];
        FOR_EACH (position, (*group)->positions)
            example = example->state == RUN_DONE ? example : &runs.items[*position];
        struct metric_list chosen = metrics_chosen(arena, metrics, example);
        if (!chosen.count)
            LIST_ADD(arena, &chosen, DEFAULT_METRIC);
        FOR_EACH (metric, chosen)
            LIST_ADD(arena, &rankings,
                     rank_group(arena, runs, (*group)->positions,
                                metric_as_in(arena, *metric, example)));
    }
    FOR_EACH (ranking, rankings)
        ranking->answer = answer_of_ranking(arena, runs, ranking);
    return rankings;
}

#define RECORD struct job_view
RECORD_TYPE(job_view_type, "Job", "A submitted spec, or an import.") = {
    NESTED(job, FIELD_EMBEDDED, job_type, 0),
    FIELD(answer, 0, "What the job found, in a sentence for a person."),
    NESTED(runs, FIELD_RECORDS, run_type, 0),
    NESTED(ranking, FIELD_RECORDS, ranking_type, 0),
    NESTED(matrix, FIELD_POINTER, matrix_type, NULLABLE),
    NESTED(totals, FIELD_RECORDS, total_type, OPTIONAL,
           "With `together`: one for each case that all the machines ran."),
    NESTED(rates, FIELD_POINTER, rate_findings_type, INLINE),
    NESTED(comparison, FIELD_POINTER, comparison_type, OPTIONAL,
           "With `against`, or of each further revision against the first."),
    NESTED(functions, FIELD_RECORDS, grown_function_type, OPTIONAL,
           "Of an explanation with profiles: those that grew, the largest first."),
    {0},
};

/* A case that prints results has several runs. This gives the position of each case's first. */
static struct integers first_runs(struct arena *arena, struct runs runs)
{
    struct integers positions = {0};
    for (size_t i = 0; i < runs.count; i++)
        if (!i || !runs.items[i].result ||
            runs.items[i].case_position != runs.items[i - 1].case_position)
            LIST_ADD(arena, &positions, (int64_t)i);
    return positions;
}

static void move_to_run(int64_t *position, struct integers firsts)
{
    if (*position >= 0 && *position < (int64_t)firsts.count)
        *position = firsts.items[*position];
}

static struct runs one_for_each_case(struct arena *arena, struct runs runs, struct integers firsts,
                                     const char *result)
{
    struct runs chosen = {0};
    FOR_EACH (position, firsts) {
        const struct run *first = &runs.items[*position];
        struct run *own = LIST_ADD(arena, &chosen, *first);
        if (!first->result)
            continue;
        record_init(&run_type, own);
        own->state = RUN_FAILED;
        own->error = "it did not print that result";
        FOR_EACH (run, runs)
            if (run->case_position == first->case_position && string_is(run->result, result))
                *own = *run;
        own->profile = first->profile;
    }
    return chosen;
}

void findings_judge(struct arena *arena, struct findings *findings, struct runs runs)
{
    struct integers firsts = first_runs(arena, runs);
    FOR_EACH (claim, findings->claims) {
        move_to_run(&claim->base_run, firsts);
        FOR_EACH (position, claim->case_runs)
            move_to_run(position, firsts);
        claim_judge(arena, claim, runs);
    }
    if (findings->inquiry)
        explanation_from_runs(arena, findings,
                              one_for_each_case(arena, runs, firsts, findings->inquiry->result));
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

/* Left to themselves, the machines overlap in some samples and not in others. */
static bool used_servers_unplanned(const struct job *job, struct matrix_columns machines)
{
    size_t clients = 0;
    FOR_EACH (machine, machines) {
        bool remote = false;
        FOR_EACH (run, machine->runs)
            remote |= value_equal(map_get(value_map(map_get((*run)->conditions, "disk")), "remote"),
                                  value_of_flag(true));
        clients += remote;
    }
    return clients > 1 && !job->settings.together && !job->settings.one_at_a_time;
}

void job_view_add_matrix(struct arena *arena, struct job_view *view, struct runs runs,
                         struct metric_choice metrics, struct history_source history)
{
    const struct job *job = &view->job;
    struct matrix_columns machines = columns_by_child(arena, job->parts, runs);
    const struct metric *metric = metrics.all || metrics.main ? NULL : metrics.list.items[0];
    view->matrix = matrix_of(arena, machines, metric, history, false);
    /* A sum without one of the machines would pass for the whole. */
    bool complete = machines.count == job->children.count;
    if (job->settings.together && job_state_is_final(job->state))
        view->totals = totals_of(arena, complete ? machines : (struct matrix_columns){0});
    if (used_servers_unplanned(job, machines))
        strings_add_note(
            arena, &view->job.notes,
            "these machines used a file server, each at its own times, so their results do not add "
            "up to what it gives; set together for that, or one_at_a_time for each machine alone");
}

struct job_view *job_view_create(struct arena *arena, const struct job *job, struct runs runs,
                                 struct metric_choice metrics, struct history_source history)
{
    struct job_view *view = ARENA_NEW(arena, struct job_view, 1);
    *view = (struct job_view){*job, .runs = runs, .ranking = rankings_of(arena, runs, metrics),
                              .rates = rates_judge(arena, runs, job->findings.claims)};
    FOR_EACH (effect, job->findings.explanation)
        if (!view->functions.items)
            view->functions = effect->functions;
    if (job_state_is_final(job->state) && job->children.count)
        job_view_add_matrix(arena, view, runs, metrics, history);
    view->answer = answer_of_job(arena, view);
    return view;
}
