#include "store/removal.h"

#include "store/baselines.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/runs.h"

/* Adds the ids of the series that it touches to the keys of `touched`. */
static void remove_one(struct db *db, const char *sql, const char *id, json_t *touched)
{
    json_t *series = history_series_of(db, id);
    FOR_EACH_ITEM (one, i, series)
        json_object_set_new(touched, json_string_value(one), json_true());
    json_decref(series);
    baselines_protect(db, id);
    db_run(db, sql, db_with_id(id));
    db_announce(db, id);
}

static void refresh(struct db *db, json_t *touched)
{
    json_t *series = json_keys(touched);
    history_refresh(db, series);
    json_decref(series);
    json_decref(touched);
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
    json_t *touched = json_object();
    remove_one(db, "DELETE FROM jobs WHERE id = :id", id, touched);
    refresh(db, touched);
}

void removal_of_runs(struct db *db, const json_t *ids)
{
    FOR_EACH_ITEM (id, i, ids)
        json_decref(runs_find(db, json_string_value(id)));
    json_t *touched = json_object();
    FOR_EACH_ITEM (id, i, ids)
        remove_one(db, "DELETE FROM runs WHERE id = :id", json_string_value(id), touched);
    refresh(db, touched);
}

void removal_of_run(struct db *db, const char *id)
{
    json_t *ids = json_pack("[s]", id);
    removal_of_runs(db, ids);
    json_decref(ids);
}
