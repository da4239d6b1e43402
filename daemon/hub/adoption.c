#include "hub/adoption.h"

#include "base/clock.h"
#include "model/machine.h"

#include <math.h>

/* The runs of a bisection are of whichever two commits it compared last. */
static void give_own_commit(struct arena *arena, struct planned_case *planned,
                            struct commits commits, const struct run *run)
{
    const struct commit *commit = run->code ? commits_find(commits, run->code->commit.id) : NULL;
    if (!commit || !planned->code)
        return;
    struct code *code = ARENA_NEW(arena, struct code, 1);
    *code = *planned->code;
    code->commit = *commit;
    planned->code = code;
    planned->bench = run_pinned_case(arena, &(struct run){.bench = planned->bench, .code = code});
    planned->title = commit_shortened(arena, commit->id);
}

static void name_result(struct arena *arena, struct planned_case *planned, const char *result)
{
    struct text quoted = {0};
    text_add_value(&quoted, value_of_text(result), false);
    case_extend_series_key(arena, planned, "result", arena_take_text(arena, &quoted));
    planned->name = arena_printf(arena, "%s: %s", planned->name, result);
    planned->work = arena_printf(arena, "%s: %s", planned->work, result);
}

static void adopt_bisection(struct arena *arena, const struct job_result *result, struct plan *plan)
{
    const struct bisection *asked = plan->findings.bisection;
    struct bisection *told = ARENA_NEW(arena, struct bisection, 1);
    *told = result->bisection ? *result->bisection : *asked;
    told->good = asked->good;
    told->bad = asked->bad;
    told->commit_count = asked->commit_count;
    told->commits = (struct commits){0};
    if (!commits_find(asked->commits, told->commit))
        told->commit = NULL;
    plan->findings.bisection = told;
}

static void warn_of_platform(struct arena *arena, struct run *run, const char *platform)
{
    const char *named = system_named_by(platform);
    const char *os = map_get_text(run->conditions, "os");
    if (named && os && !string_is(named, os))
        strings_add_note(arena, &run->warnings,
                         "the platform \"%s\" suggests %s, but this was measured on %s", platform,
                         named, os);
}

static int64_t case_of(struct runs runs, size_t i)
{
    return runs.items[i].case_position == NONE ? (int64_t)i : runs.items[i].case_position;
}

/* Each case has one run, in order, or one for each result that it printed. */
static bool cover_the_cases(struct runs runs, struct planned_cases cases)
{
    int64_t position = NONE;
    for (size_t i = 0; i < runs.count; i++) {
        bool is_further = i && runs.items[i].result && case_of(runs, i) == position;
        if (!is_further && case_of(runs, i) != ++position)
            return false;
        const struct code *code =
            position < (int64_t)cases.count ? cases.items[position].code : NULL;
        if (runs.items[i].result && !(code && code->benchmark.prints_results))
            return false;
    }
    return position + 1 == (int64_t)cases.count;
}

int adoption_adopt(struct arena *arena, struct job_result *result, struct plan *plan,
                   const char *platform, int64_t assigned_at, struct strings *series_keys,
                   struct error *error)
{
    struct runs measured = result->runs;
    result->runs = (struct runs){0};
    *series_keys = (struct strings){0};
    if (!cover_the_cases(measured, plan->cases))
        return error_at(error, ERROR_INVALID, "runs", "The job has %zu cases, but %zu runs came.",
                        plan->cases.count, measured.count);
    for (size_t i = 0; i < measured.count; i++) {
        struct run *run = LIST_ADD(arena, &result->runs, measured.items[i]);
        run->case_position = case_of(measured, i);
        run->source = run->result ? run->source : NULL;
        run->dropped = NULL;
        const char *flaw = run_find_flaw(run);
        if (flaw)
            return error_at(error, ERROR_INVALID, "runs", "runs[%zu] has no valid %s.", i, flaw);
        struct planned_case planned = plan->cases.items[run->case_position];
        if (plan->findings.bisection)
            give_own_commit(arena, &planned, plan->findings.bisection->commits, run);
        if (run->result)
            name_result(arena, &planned, run->result);
        /* It is other work, so it is not ranked against real copies. */
        if (run->shared_reference)
            planned.work = arena_printf(arena, "%s, as shared references", planned.work);
        run_set_case(run, &planned);
        warn_of_platform(arena, run, platform);
        LIST_ADD(arena, series_keys, planned.series_key);
        double offset = fmin((double)run->started_at - (double)result->began_ms,
                             (double)(clock_unix_ms() - assigned_at));
        run->started_at = assigned_at + (int64_t)fmax(0, offset);
    }
    if (plan->findings.bisection)
        adopt_bisection(arena, result, plan);
    return 0;
}
