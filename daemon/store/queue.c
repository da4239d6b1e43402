#include "store/queue.h"

#include "store/alerts.h"
#include "store/assignments.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/runs.h"

#include <stdlib.h>

#define MAX_TRIES "3"
#define UNFINISHED "state IN ('queued', 'running')"

static const char follow_children[] =
    "UPDATE jobs SET (state, started_at, finished_at, samples_done, samples_total, error) = (SELECT"
    " CASE WHEN max(c.state = 'running') THEN 'running'"
    "  WHEN max(c.state = 'queued') THEN iif(max(c.attempt), 'running', 'queued')"
    "  WHEN jobs.cancel_requested AND max(c.state = 'cancelled') THEN 'cancelled'"
    "  WHEN max(c.state = 'done') THEN 'done'"
    "  WHEN max(c.state = 'failed') THEN 'failed' ELSE 'cancelled' END,"
    " min(c.started_at), iif(max(c.finished_at IS NULL), NULL, max(c.finished_at)),"
    " sum(c.samples_done), sum(c.samples_total),"
    " 'failed on ' || group_concat(coalesce(m.name, c.route ->> 'node'), ', ')"
    "  FILTER (WHERE c.state = 'failed')"
    " FROM jobs c LEFT JOIN machines m ON m.seq = c.machine_seq WHERE c.parent_seq = jobs.seq)"
    " WHERE seq = :parent_seq AND " UNFINISHED " RETURNING id, state, parent_seq";

static void announce(struct db *db, const json_t *job)
{
    db_announce(db, json_get_text(job, "id"));
    db_announce(db, json_get_text(job, "holder"));
    if (job && job_is_finished(job) && !json_get_integer(job, "parent_seq"))
        alerts_review_job(db, json_get_text(job, "id"));
}

/* The one place where a job's state changes. Takes `parameters`, and adds :now. */
static void change(struct db *db, const char *assignments, const char *condition,
                   json_t *parameters)
{
    char *sql = xasprintf("UPDATE jobs SET %s WHERE route IS NOT NULL AND %s RETURNING id, state,"
                          " parent_seq, (SELECT m.id FROM machines m WHERE m.seq = holder_seq)"
                          " AS holder",
                          assignments, condition);
    db_with_now(parameters);
    json_t *changed = db_rows(db, sql, parameters);
    FOR_EACH_ITEM (job, i, changed) {
        announce(db, job);
        json_t *parent = json_get_integer(job, "parent_seq")
                             ? db_row(db, follow_children, json_incref(job))
                             : NULL;
        announce(db, parent);
        json_decref(parent);
    }
    json_decref(changed);
    free(sql);
}

void queue_assign(struct db *db, const char *job_id, const char *machine_id)
{
    json_t *parameters = json_pack("{s:s, s:s}", "id", job_id, "machine", machine_id);
    db_run(db,
           "UPDATE machines SET turn = (SELECT max(turn) + 1 FROM machines) WHERE id = :machine",
           json_incref(parameters));
    change(db,
           "state = 'running', attempt = attempt + 1, started_at = :now, claimed_at = :now,"
           " machine_seq = " THE_MACHINE ", holder_seq = " THE_MACHINE,
           "id = :id AND state = 'queued'", parameters);
}

static void store_runs(struct db *db, json_t *place, const json_t *claim, const json_t *runs)
{
    FOR_EACH_ITEM (run, i, runs) {
        json_set_integer(place, "position", (int64_t)i);
        json_copy_member(place, json_array_get(json_object_get(claim, "cases"), i), "series_key");
        runs_insert(db, place, run);
    }
    history_follow_job(db, json_get_text(claim, "id"));
}

void queue_hand_in(struct db *db, const char *machine_id, const json_t *claim, const json_t *runs,
                   json_t *findings)
{
    json_t *parameters = assignments_parameters(machine_id, claim);
    json_object_update_new(parameters, job_outcome_of(runs));
    json_object_update(parameters, findings);
    /* Runs that were stopped because the lease had run out must not cancel the job. */
    json_t *job =
        db_row(db,
               "SELECT seq AS job_seq, holder_seq AS machine_seq, platform, handed_in, state"
               " FROM jobs WHERE " THE_ATTEMPT " AND (handed_in OR state = 'running'"
               " OR (state IN ('queued', 'failed') AND :state <> 'cancelled'))",
               json_incref(parameters));
    if (!job) {
        db_refuse(db, ERROR_CONFLICT, "Job %s has gone on without this attempt.",
                  json_get_text(claim, "id"));
    } else if (!json_get_integer(job, "handed_in") && json_text_is(job, "state", "failed")) {
        /* A job ends once, but what was measured need not be lost. */
        store_runs(db, job, claim, runs);
        db_run(db,
               "UPDATE jobs SET handed_in = 1, machine_seq = holder_seq, claims = :claims,"
               " error = error || '; its runs came later' WHERE id = :id",
               json_incref(parameters));
        db_announce(db, json_get_text(claim, "id"));
    } else if (!json_get_integer(job, "handed_in")) {
        store_runs(db, job, claim, runs);
        change(db,
               "state = :state, error = :error, handed_in = 1, machine_seq = holder_seq,"
               " started_at = claimed_at, finished_at = max(:now, claimed_at),"
               " samples_done = :samples,"
               " samples_total = iif(:state = 'done', :samples, samples_total),"
               " claims = :claims, explanation = :explanation, gap = :gap",
               "id = :id", json_incref(parameters));
    }
    json_decref(job);
    json_decref(parameters);
}

static void put_back(struct db *db, const char *condition, json_t *parameters, const char *mishap)
{
#define EXHAUSTED "(:mishap IS NOT NULL AND crashes + 1 >= " MAX_TRIES ")"
#define ENDS "(cancel_requested OR " EXHAUSTED ")"
    json_set_text(parameters, "mishap", mishap);
    change(db,
           "crashes = crashes + (:mishap IS NOT NULL),"
           " state = iif(cancel_requested, 'cancelled', iif(" EXHAUSTED ", 'failed', 'queued')),"
           " error = iif(" EXHAUSTED " AND NOT cancel_requested, :mishap || ' during each of"
           " " MAX_TRIES " tries, so the job is not started again', NULL),"
           " finished_at = iif(" ENDS ", :now, NULL), started_at = iif(" ENDS ", started_at, NULL),"
           " machine_seq = iif(" ENDS " OR route ->> 'machine' IS NOT NULL, machine_seq, NULL)",
           condition, parameters);
}

static json_t *for_holding(const char *machine_id, const json_t *holding)
{
    return json_pack("{s:s, s:O?}", "machine", machine_id, "holding", holding);
}

void queue_take_back(struct db *db, const char *machine_id, const json_t *holding,
                     const char *mishap)
{
    put_back(db, "state = 'running' AND machine_seq = " THE_MACHINE " AND NOT " AMONG_HOLDING,
             for_holding(machine_id, holding), mishap);
}

void queue_retry(struct db *db, const char *job_id, const char *mishap)
{
    put_back(db, "id = :id AND " UNFINISHED, db_with_id(job_id), mishap);
}

void queue_give_back(struct db *db, const char *machine_id, const json_t *holding)
{
    change(db,
           "state = 'running', started_at = claimed_at, machine_seq = holder_seq,"
           " crashes = max(0, crashes - 1)",
           "state = 'queued' AND holder_seq = " THE_MACHINE " AND " AMONG_HOLDING,
           for_holding(machine_id, holding));
}

#define IN_FAMILY "seq IN (SELECT seq FROM families WHERE id = :id)"

void queue_cancel(struct db *db, const char *job_id)
{
    json_t *job = jobs_find(db, job_id);
    if (job && job_is_finished(job) && !json_text_is(job, "state", "cancelled"))
        db_refuse(db, ERROR_CONFLICT, "Job %s has ended already; it is %s.", job_id,
                  json_get_text(job, "state"));
    json_decref(job);
    db_run(db, "UPDATE jobs SET cancel_requested = 1 WHERE id = :id", db_with_id(job_id));
    change(db,
           "cancel_requested = 1, state = iif(state = 'queued', 'cancelled', state),"
           " finished_at = iif(state = 'queued', :now, NULL)",
           IN_FAMILY " AND " UNFINISHED, db_with_id(job_id));
}

void queue_end(struct db *db, const char *job_id, const char *state, const char *reason)
{
    json_t *parameters = db_with_id(job_id);
    json_set_text(parameters, "state", state);
    json_set_text(parameters, "reason", reason);
    change(db, "state = :state, error = :reason, finished_at = :now", "id = :id AND " UNFINISHED,
           parameters);
}

void queue_fail_route(struct db *db, const char *route_text, const char *reason)
{
    change(db, "state = 'failed', error = :reason, finished_at = :now",
           "state = 'queued' AND route = :route",
           json_pack("{s:s, s:s}", "route", route_text, "reason", reason));
}
