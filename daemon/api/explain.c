/* /explain */

#include "analysis/comparison.h"
#include "analysis/explain_plan.h"
#include "analysis/explanation.h"
#include "api/jobs.h"
#include "api/routes.h"
#include "hub/history.h"
#include "spec/spec.h"
#include "store/changes.h"
#include "store/runs.h"

#include <string.h>

#define MEMBERS                                                                                    \
    "base other name meta platform samples precision_percent time_budget timeout max_duration "    \
    "memory_limit priority seed"

static const char *run_id_in(struct call *call, struct map body, const char *member)
{
    const char *id = map_get_text(body, member);
    if (!id)
        error_at(&call->error, ERROR_INVALID, member, "%s must be the id of a run.", member);
    return id && string_starts_with(id, "run:") ? id + strlen("run:") : id;
}

static int read_ends(struct call *call, struct map body, struct run_pair *ends)
{
    const char *base = run_id_in(call, body, "base");
    const char *other = base ? run_id_in(call, body, "other") : NULL;
    if (!other)
        return -1;
    struct db *db = store_read(call->service->store, call->arena);
    ends->base = runs_find(db, base);
    ends->other = runs_find(db, other);
    return store_end(db, &call->error);
}

/* With nothing to vary, the answer comes from what is stored, and the job is done at once. */
static int explain_from_history(struct call *call, struct run_pair ends, struct findings *findings)
{
    struct db *db = store_read(call->service->store, call->arena);
    struct comparison_rows rows =
        comparison_judge(call->arena, (struct run_pairs){.items = &ends, .count = 1},
                         DEFAULT_METRIC, (struct history_source){history_around, db});
    explanation_untested(call->arena, findings, ends.base, ends.other, rows.items,
                         changes_between_runs(db, ends.base->id, ends.other->id));
    return store_end(db, &call->error);
}

static int plan_inquiry(struct call *call, struct map body, struct run_pair ends,
                        struct submission *submission)
{
    struct arena *arena = call->arena;
    struct plan *plan = &submission->plan;
    struct lab_names names;
    if (submission_names(arena, call->service->lab, &names, &call->error))
        return -1;
    struct map options = {0};
    map_update(arena, &options, body);
    map_remove(&options, "base");
    map_remove(&options, "other");
    struct inquiry *inquiry = inquiry_design(arena, ends.base, ends.other, options, &names.offers,
                                             &submission->spec, &call->error);
    if (!inquiry)
        return -1;
    if (inquiry->settings.count
            ? spec_plan(arena, submission->spec, &names.offers, plan, &call->error)
            : spec_job_settings(arena, submission->spec, &plan->settings, &call->error))
        return -1;
    plan->findings.inquiry = inquiry;
    if (inquiry->settings.count)
        return 0;
    submission->spec = body;
    return explain_from_history(call, ends, &plan->findings);
}

int api_explain(struct call *call)
{
    struct map body;
    struct run_pair ends;
    struct submission submission = {0};
    if (call_read_wait(call, 0) || call_read_map(call, MEMBERS, &body) ||
        read_ends(call, body, &ends) || plan_inquiry(call, body, ends, &submission))
        return -1;
    /* The gap may be that machine's alone. */
    if (!map_get_text(body, "platform"))
        submission.machine = ends.base->machine;
    return api_accept_job(call, &submission);
}
