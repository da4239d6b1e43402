/* /explain */

#include "analysis/comparison.h"
#include "analysis/explain_plan.h"
#include "analysis/explanation.h"
#include "api/routes.h"
#include "hub/submission.h"
#include "spec/spec.h"
#include "store/changes.h"
#include "store/history.h"
#include "store/runs.h"

#define MEMBERS                                                                                    \
    "base other name meta platform samples precision_percent time_budget timeout max_duration "    \
    "memory_limit priority seed"

static const char *run_id_in(struct call *call, const json_t *body, const char *member)
{
    const char *id = json_get_text(body, member);
    if (!id)
        error_at(&call->error, ERROR_INVALID, member, "%s must be the id of a run.", member);
    return id && string_starts_with(id, "run:") ? id + sizeof "run:" - 1 : id;
}

/* {"base", "other": the runs, "stepped": changes between them, "comparison": of the two} */
static json_t *read_ends(struct call *call, const json_t *body)
{
    const char *base = run_id_in(call, body, "base");
    const char *other = base ? run_id_in(call, body, "other") : NULL;
    if (!other)
        return NULL;
    struct db *db = store_read(call->service->store);
    json_t *ends = json_object();
    json_object_set_new(ends, "base", runs_find(db, base));
    json_object_set_new(ends, "other", runs_find(db, other));
    json_object_set_new(ends, "stepped", changes_between_runs(db, base, other));
    json_t *matching = json_pack("{s:[[O, O]]}", "pairs", json_object_get(ends, "base"),
                                 json_object_get(ends, "other"));
    json_object_set_new(
        ends, "comparison",
        comparison_of(matching, "time", (struct history_source){history_around, db}));
    json_decref(matching);
    return store_end_with(db, ends, &call->error);
}

/* With nothing to vary, the job is finished as soon as it is stored. */
static json_t *plan_without_cases(const json_t *ends, const json_t *inquiry, const json_t *options,
                                  struct error *error)
{
    const json_t *base = json_object_get(ends, "base");
    const json_t *other = json_object_get(ends, "other");
    json_t *settings = spec_job_settings(options, error);
    if (!settings)
        return NULL;
    if (!json_get_text(settings, "name"))
        json_object_set_new(settings, "name", inquiry_title(base, other));
    json_t *rows = json_object_get(json_object_get(ends, "comparison"), "rows");
    json_t *plan = explanation_untested(inquiry, base, other, json_object_get(ends, "stepped"),
                                        json_array_get(rows, 0));
    json_object_update_new(plan, json_pack("{s:o, s:[], s:[], s:[]}", "settings", settings, "cases",
                                           "notes", "claims"));
    return plan;
}

static int submit_inquiry(struct call *call, const json_t *body, const json_t *ends)
{
    json_t *names = submission_names(call->service->lab, &call->error);
    if (!names)
        return -1;
    json_t *options = json_copy((json_t *)body);
    json_object_del(options, "base");
    json_object_del(options, "other");
    json_t *design = inquiry_design(json_object_get(ends, "base"), json_object_get(ends, "other"),
                                    options, names, &call->error);
    json_t *spec = json_object_get(design, "spec");
    json_t *inquiry = json_object_get(design, "inquiry");
    json_t *plan = json_is_object(spec) ? spec_plan(spec, names, &call->error)
                   : design             ? plan_without_cases(ends, inquiry, options, &call->error)
                                        : NULL;
    json_object_set(plan, "inquiry", inquiry);
    /* The gap may be that machine's alone. */
    if (plan && !json_get_text(body, "platform"))
        json_copy_member(plan, json_object_get(ends, "base"), "machine");
    int result = plan ? api_accept_job(call, json_is_object(spec) ? spec : body, plan) : -1;
    json_decref(plan);
    json_decref(design);
    json_decref(options);
    json_decref(names);
    return result;
}

int api_explain(struct call *call)
{
    json_t *body = call_read_wait(call, 0) ? NULL : call_read_object(call, MEMBERS);
    json_t *ends = body ? read_ends(call, body) : NULL;
    int result = ends ? submit_inquiry(call, body, ends) : -1;
    json_decref(ends);
    json_decref(body);
    return result;
}
