#include "store/queue.h"

#include "base/clock.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/runs.h"

enum {
    MOST_TRIES = 3,
    /* After so many later jobs, the oldest goes next whatever its priority. */
    MOST_OVERTAKEN = 16,
};

#define OLDEST_QUEUED "(SELECT min(seq) FROM jobs WHERE state = 'queued')"
#define STILL_CLAIMED "id = :id AND attempt = :attempt AND state = 'running'"

struct claim queue_claim(struct db *db, const char *machine_id, bool idle)
{
    struct claim claim = {0};
    json_t *next =
        db_row(db,
               "SELECT seq, exclusive AS 'exclusive:flag' FROM jobs WHERE seq = coalesce("
               " (SELECT seq FROM jobs WHERE seq = " OLDEST_QUEUED " AND overtaken >= :most),"
               " (SELECT seq FROM jobs INDEXED BY jobs_in_queue WHERE state = 'queued'"
               "  ORDER BY priority DESC, seq LIMIT 1))",
               json_pack("{s:i}", "most", MOST_OVERTAKEN));
    claim.exclusive = json_get_flag(next, "exclusive");
    if (!next || (claim.exclusive && !idle)) {
        json_decref(next);
        return claim;
    }
    json_set_text(next, "machine", machine_id);
    json_set_integer(next, "now", clock_unix_ms());
    db_run(db,
           "UPDATE jobs SET overtaken = overtaken + 1 WHERE seq = " OLDEST_QUEUED " AND seq < :seq",
           json_incref(next));
    claim.plan =
        db_row(db,
               "UPDATE jobs SET state = 'running', attempt = attempt + 1, started_at = :now,"
               " machine_seq = (SELECT seq FROM machines WHERE id = :machine) WHERE seq = :seq"
               " RETURNING id, attempt, settings AS 'settings:json', cases AS 'cases:json',"
               " claims AS 'claims:json', inquiry AS 'inquiry:json'",
               next);
    claim.job = id_from(json_get_text(claim.plan, "id"));
    claim.attempt = json_get_integer(claim.plan, "attempt");
    return claim;
}

static json_t *claim_parameters(const struct claim *claim)
{
    return json_pack("{s:s, s:I, s:I}", "id", claim->job.text, "attempt",
                     (json_int_t)claim->attempt, "now", (json_int_t)clock_unix_ms());
}

void queue_hand_in(struct db *db, const struct claim *claim, const json_t *runs, json_t *findings)
{
    bool any_done = false;
    bool any_cancelled = false;
    int64_t samples = 0;
    FOR_EACH_ITEM (run, i, runs) {
        any_done |= json_text_is(run, "state", "done");
        any_cancelled |= json_text_is(run, "state", "cancelled");
        samples += (int64_t)json_array_size(json_object_get(run, "samples_ns"));
    }
    json_t *parameters = claim_parameters(claim);
    json_set_integer(parameters, "samples", samples);
    json_object_update(parameters, findings);
    json_set_text(parameters, "state", any_cancelled ? "cancelled" : any_done ? "done" : "failed");
    json_set_text(parameters, "error",
                  any_done || any_cancelled ? NULL
                                            : json_get_text(json_array_get(runs, 0), "error"));
    json_t *job =
        db_row(db,
               "UPDATE jobs SET state = :state, error = :error, finished_at = :now,"
               " samples_done = :samples, claims = :claims, explanation = :explanation, gap = :gap,"
               " samples_total = iif(:state = 'done', :samples, samples_total)"
               " WHERE " STILL_CLAIMED " RETURNING seq AS job_seq, machine_seq, platform",
               parameters);
    const json_t *cases = json_object_get(claim->plan, "cases");
    for (size_t i = 0; job && i < json_array_size(runs); i++)
        runs_insert(db, job, i, json_get_text(json_array_get(cases, i), "series_key"),
                    json_array_get(runs, i));
    json_decref(job);
    json_t *series = history_series_of(db, claim->job.text);
    history_refresh(db, series);
    json_decref(series);
}

#define REQUEUE "UPDATE jobs SET state = 'queued', started_at = NULL, machine_seq = NULL WHERE "
#define END_CANCELLED "UPDATE jobs SET state = 'cancelled', finished_at = :now WHERE "

void queue_release(struct db *db, const struct claim *claim)
{
    db_run(db, END_CANCELLED STILL_CLAIMED " AND cancel_requested", claim_parameters(claim));
    db_run(db, REQUEUE STILL_CLAIMED, claim_parameters(claim));
}

void queue_cancel(struct db *db, const char *job_id)
{
    json_t *job = jobs_find(db, job_id);
    if (job && job_is_finished(job) && !json_text_is(job, "state", "cancelled"))
        db_refuse(db, ERROR_CONFLICT, "Job %s has ended already; it is %s.", job_id,
                  json_get_text(job, "state"));
    json_decref(job);
    json_t *parameters = db_with_id(job_id);
    json_set_integer(parameters, "now", clock_unix_ms());
    db_run(db, END_CANCELLED "id = :id AND state = 'queued'", json_incref(parameters));
    db_run(db, "UPDATE jobs SET cancel_requested = 1 WHERE id = :id AND state = 'running'",
           parameters);
}

#define ORPHANED "state = 'running' AND machine_seq = (SELECT seq FROM machines WHERE id = :id)"

void queue_recover(struct db *db, const char *machine_id)
{
    static const char *const steps[] = {
        "UPDATE jobs SET crashes = crashes + 1 WHERE " ORPHANED,
        END_CANCELLED ORPHANED " AND cancel_requested",
        "UPDATE jobs SET state = 'failed', finished_at = :now, error = 'benchd died during each of "
        "'"
        " || :tries || ' tries, so the job is not started again' WHERE " ORPHANED
        " AND crashes >= :tries",
        REQUEUE ORPHANED,
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        db_run(db, steps[i],
               json_pack("{s:s, s:I, s:i}", "id", machine_id, "now", (json_int_t)clock_unix_ms(),
                         "tries", MOST_TRIES));
}
