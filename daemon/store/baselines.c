#include "store/baselines.h"

#include "base/clock.h"
#include "store/db.h"
#include "store/jobs.h"

static const struct page_filter filters[] = {
    {"q", "instr(lower(b.name), lower(:q))", NULL},
    {0},
};

const struct page_source baselines_source = {
    .select = "SELECT b.seq, b.name, j.id AS job_id, j.title, b.pinned_at AS 'pinned_at:time'"
              " FROM baselines b CROSS JOIN jobs j ON j.seq = b.job_seq",
    .seq = "b.seq",
    .filters = filters,
};

void baselines_pin(struct db *db, const char *name, const char *job_id)
{
    json_t *job = jobs_find(db, job_id);
    if (job && !json_text_is(job, "state", "done"))
        db_refuse(db, ERROR_CONFLICT, "Job %s is %s; only one that is done can be a baseline.",
                  job_id, json_get_text(job, "state"));
    json_decref(job);
    db_run(db,
           "REPLACE INTO baselines (name, job_seq, pinned_at) SELECT :name, seq, :now FROM jobs "
           "WHERE id = :id",
           json_pack("{s:o, s:s, s:I}", "name", json_printable(name), "id", job_id, "now",
                     (json_int_t)clock_unix_ms()));
}

json_t *baselines_find(struct db *db, const char *name)
{
    return page_find(db, &baselines_source, "b.name = :id", "baseline", name);
}

void baselines_delete(struct db *db, const char *name)
{
    json_decref(baselines_find(db, name));
    db_run(db, "DELETE FROM baselines WHERE name = :id", db_with_id(name));
}

void baselines_protect(struct db *db, const char *job_or_run_id)
{
    json_t *holder = db_row(
        db,
        "SELECT name FROM baselines WHERE job_seq IN (SELECT seq FROM families WHERE id = :id"
        " UNION SELECT job_seq FROM runs WHERE id = :id UNION SELECT j.parent_seq"
        "  FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id = :id)",
        db_with_id(job_or_run_id));
    if (holder)
        db_refuse(db, ERROR_CONFLICT,
                  "It belongs to the baseline \"%s\"; move or delete that first.",
                  json_get_text(holder, "name"));
    json_decref(holder);
}
