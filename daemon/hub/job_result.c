#include "hub/job_result.h"

#include "analysis/blanks.h"
#include "analysis/claims.h"
#include "analysis/explanation.h"
#include "base/clock.h"
#include "store/assignments.h"
#include "store/queue.h"
#include "store/runs.h"

#include <math.h>

void job_result_progress(const struct lab *lab, const json_t *claim, json_t *progress)
{
    heartbeats_set_progress(lab->heartbeats, json_get_text(claim, "id"), progress);
    lab->progressed(lab->context, json_get_text(claim, "id"));
    if (json_get_text(claim, "parent"))
        lab->progressed(lab->context, json_get_text(claim, "parent"));
}

/* The hub says what a run is and when it was; its holder only says what was measured. */
static json_t *adopt_run(const json_t *run, const json_t *entry, const json_t *claim,
                         double offset_ms)
{
    static const char *const from_plan[] = {"name", "label", "title", "work", "case"};
    json_t *adopted = json_copy((json_t *)run);
    for (size_t i = 0; i < COUNT_OF(from_plan); i++)
        json_copy_member(adopted, entry, from_plan[i]);
    blanks_fill(adopted);
    int64_t claimed = json_get_integer(claim, "claimed_at");
    json_set_integer(adopted, "started_at_ms",
                     claimed +
                         (int64_t)fmax(0, fmin(offset_ms, (double)(clock_unix_ms() - claimed))));
    return adopted;
}

static json_t *adopt_runs(const json_t *result, const json_t *claim, struct error *error)
{
    const json_t *runs = json_object_get(result, "runs");
    const json_t *cases = json_object_get(claim, "cases");
    if (json_array_size(runs) != json_array_size(cases)) {
        error_at(error, ERROR_INVALID, "runs", "The job has %zu cases, but %zu runs came.",
                 json_array_size(cases), json_array_size(runs));
        return NULL;
    }
    json_t *adopted = json_array();
    FOR_EACH_ITEM (run, i, runs) {
        json_object_del(run, "source");
        struct short_text flaw = run_flaw(run);
        if (*flaw.text) {
            error_at(error, ERROR_INVALID, "runs", "runs[%zu] has no valid %s.", i, flaw.text);
            json_decref(adopted);
            return NULL;
        }
        double offset = json_get_number(run, "started_at_ms") - json_get_number(result, "began_ms");
        json_array_append_new(adopted, adopt_run(run, json_array_get(cases, i), claim, offset));
    }
    return adopted;
}

static json_t *findings_of(const json_t *claim, const json_t *runs)
{
    const json_t *inquiry = json_object_get(claim, "inquiry");
    json_t *findings =
        json_is_object(inquiry) ? explanation_from_runs(inquiry, runs) : json_object();
    json_object_set_new(findings, "claims", claims_judge(json_object_get(claim, "claims"), runs));
    return findings;
}

static int take_failure(const struct lab *lab, const char *machine_id, const json_t *report,
                        struct error *error)
{
    struct db *db = store_write(lab->store);
    json_t *claim = assignments_find_plan(db, machine_id, report);
    if (claim)
        queue_end(db, json_get_text(claim, "id"), "failed", json_get_text(report, "failure"));
    json_decref(claim);
    return store_end(db, error);
}

int job_result_result(const struct lab *lab, const char *machine_id, const json_t *result,
                      struct error *error)
{
    if (json_get_text(result, "failure"))
        return take_failure(lab, machine_id, result, error);
    struct db *db = store_read(lab->store);
    json_t *claim = store_end_with(db, assignments_find_plan(db, machine_id, result), error);
    json_t *runs = claim ? adopt_runs(result, claim, error) : NULL;
    int outcome = -1;
    if (runs) {
        json_t *findings = findings_of(claim, runs);
        db = store_write(lab->store);
        queue_hand_in(db, machine_id, claim, runs, findings);
        outcome = store_end(db, error);
        json_decref(findings);
    }
    json_decref(runs);
    json_decref(claim);
    return outcome;
}
