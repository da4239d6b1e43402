#include "store/removal.h"

#include "store/baselines.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/runs.h"

static void remove_with(struct db *db, const char *sql, const char *id)
{
    json_t *series = history_series_of(db, id);
    baselines_protect(db, id);
    db_run(db, sql, db_with_id(id));
    history_refresh(db, series);
    json_decref(series);
}

void removal_of_job(struct db *db, const char *id)
{
    json_t *job = jobs_find(db, id);
    if (job && !job_is_finished(job))
        db_refuse(db, ERROR_CONFLICT, "Job %s is %s; cancel it first.", id,
                  json_get_text(job, "state"));
    if (json_get_text(job, "parent"))
        db_refuse(db, ERROR_CONFLICT, "Job %s is part of job %s; delete that, or single runs.", id,
                  json_get_text(job, "parent"));
    json_decref(job);
    remove_with(db, "DELETE FROM jobs WHERE id = :id", id);
}

void removal_of_run(struct db *db, const char *id)
{
    json_decref(runs_find(db, id));
    remove_with(db, "DELETE FROM runs WHERE id = :id", id);
}
