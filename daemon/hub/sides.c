#include "hub/sides.h"

#include "analysis/processor_names.h"
#include "hub/history.h"

#define NOT_ENDED "The job has not ended; ask for it again with wait=."

static bool follows_code(struct selector selector)
{
    return selector.kind == SELECT_BRANCH || selector.kind == SELECT_COMMIT;
}

static bool is_fixed(struct selector selector)
{
    return selector.kind == SELECT_RUN || selector.kind == SELECT_JOB;
}

struct runs sides_read(struct db *db, struct selector selector)
{
    struct runs runs = selection_runs(db, selector);
    return selector.kind == SELECT_BRANCH ? runs_of_newest_commit(store_arena(db), runs) : runs;
}

static struct compared_side side_of(struct db *db, struct runs runs)
{
    struct origin common = runs.count ? runs.items[0].origin : (struct origin){0};
    FOR_EACH (run, runs) {
        common.project = string_is(common.project, run->origin.project) ? common.project : NULL;
        common.branch = string_is(common.branch, run->origin.branch) ? common.branch : NULL;
        common.commit = string_is(common.commit, run->origin.commit) ? common.commit : NULL;
    }
    return (struct compared_side){common, projects_commit_url(store_arena(db), store_projects(db),
                                                              common.project, common.commit)};
}

static struct selector in_project_of(struct db *db, struct selector selector, struct runs runs)
{
    if (!selector.project && runs.count) {
        const char *project = side_of(db, runs).origin.project;
        selector.project = project ? project : "";
        selector.project_is_guess = true;
    }
    return selector;
}

/* Two jobs on machines that the caller picked are compared on purpose. A branch or a baseline that
 * happens to be on another machine is not. */
static bool picks_machines(struct comparison_request request, struct runs base, struct runs other)
{
    enum selection_kind kind = request.base.kind;
    if (follows_code(request.base) || follows_code(request.other) || kind == SELECT_BASELINE ||
        !base.count || !other.count)
        return false;
    return !string_is(base.items[0].machine, other.items[0].machine) ||
           !string_is(base.items[0].platform, other.items[0].platform);
}

static struct comparison *compare_runs(struct db *db, struct comparison_request request,
                                       struct runs base, struct runs other)
{
    struct arena *arena = store_arena(db);
    request.rule.any_two = request.base.kind == SELECT_RUN && request.other.kind == SELECT_RUN;
    bool could_pair_more = !request.rule.any_two && !request.rule.any_processors &&
                           runs_match_processor_names(arena, base, other).count;
    if (follows_code(request.base) && !request.rule.varied)
        base = runs_to_compare_with(arena, base, other, request.rule.any_processors);
    struct pairing pairing = pairing_match(arena, base, other, &request.rule);
    struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
    *comparison = comparison_of(arena, &pairing, request.metrics,
                                (struct history_source){history_around, db});
    if (could_pair_more)
        LIST_ADD(arena, &comparison->notes, PROCESSOR_NAMES_NOTE);
    comparison->base = side_of(db, base);
    comparison->other = side_of(db, other);
    if (request.gate) {
        struct gate_rule rule = *request.gate;
        rule.across_machines = picks_machines(request, base, other);
        comparison_gate(arena, comparison, rule);
    }
    return comparison;
}

struct comparison *sides_compare(struct db *db, struct comparison_request request)
{
    struct runs base = is_fixed(request.base) ? selection_runs(db, request.base) : (struct runs){0};
    struct runs other = sides_read(db, in_project_of(db, request.other, base));
    if (!is_fixed(request.base)) {
        request.base = in_project_of(db, request.base, is_fixed(request.other) ? other : base);
        request.base.without_job =
            request.other.kind == SELECT_JOB && !request.rule.varied ? request.other.name : NULL;
        base = selection_runs(db, request.base);
    }
    return compare_runs(db, request, base, other);
}

static void say_why_empty(struct db *db, struct comparison *comparison, const char *why)
{
    LIST_ADD(store_arena(db), &comparison->notes, why);
    if (comparison->gate)
        comparison->gate->doubts.items[0].text = comparison->gate->failures.items[0] = why;
}

struct comparison *sides_compare_job(struct db *db, struct comparison_request request,
                                     const struct job *job, struct runs runs)
{
    request.other = (struct selector){.kind = SELECT_JOB, .name = job->id};
    request.base.project = job->settings.origin.project ? job->settings.origin.project : "";
    request.base.project_is_guess = true;
    request.base.without_job = job->id;
    bool ended = job_state_is_final(job->state);
    struct runs base = ended ? selection_runs(db, request.base) : (struct runs){0};
    const char *missing = ended ? db_forgive(db) : NOT_ENDED;
    struct comparison *comparison = compare_runs(db, request, base, runs);
    if (missing)
        say_why_empty(db, comparison, missing);
    return comparison;
}

struct strings sides_revisions(struct arena *arena, const struct plan *plan)
{
    struct strings revisions = {0};
    FOR_EACH (planned, plan->cases)
        if (planned->code && !plan->findings.bisection)
            strings_add_once(arena, &revisions, planned->bench.revision);
    return revisions;
}

static struct compared_side side_at(struct db *db, struct runs runs, const char *first,
                                    bool is_first)
{
    struct runs chosen = {0};
    FOR_EACH (run, runs)
        if (run->code && string_is(run->bench.revision, first) == is_first)
            LIST_ADD(store_arena(db), &chosen, *run);
    return side_of(db, chosen);
}

struct comparison *sides_compare_revisions(struct db *db, struct comparison_request request,
                                           const struct job *job, struct runs runs)
{
    struct arena *arena = store_arena(db);
    bool ended = job_state_is_final(job->state);
    /* Most jobs show at once that they ran no code, and their plans are not read. */
    if (!job->settings.origin.commit || job->source || job->findings.inquiry ||
        (!ended && !request.gate))
        return NULL;
    struct plan plan = jobs_read_plan(db, job->id);
    struct strings revisions = sides_revisions(arena, &plan);
    if (revisions.count < 2)
        return NULL;
    struct pairing pairing = pairing_of_revisions(arena, runs, revisions);
    struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);
    *comparison = comparison_of(arena, &pairing, request.metrics,
                                (struct history_source){history_around, db});
    comparison->base = side_at(db, runs, revisions.items[0], true);
    comparison->other = side_at(db, runs, revisions.items[0], false);
    if (request.gate)
        comparison_gate(arena, comparison, *request.gate);
    if (!ended)
        say_why_empty(db, comparison, NOT_ENDED);
    return comparison;
}
