#include "store/baselines.h"

#include "store/db.h"

static const struct page_filter filters[] = {
    {"q", "instr(lower(b.name), lower(:q))", NULL},
    {0},
};

const struct page_source baselines_source = {
    .type = &baseline_type,
    .select = "SELECT b.seq, b.name, j.id AS job_id, j.title, b.pinned_at"
              " FROM baselines b CROSS JOIN jobs j ON j.seq = b.job_seq",
    .seq = "b.seq",
    .filters = filters,
};

void baselines_pin(struct db *db, const char *name, const char *job_id)
{
    db_execute(db,
               "REPLACE INTO baselines (name, job_seq, pinned_at)"
               " SELECT :name, seq, :now FROM jobs WHERE id = :id",
               PARAMS(PARAM("name", name), PARAM("id", job_id)));
}

struct baseline *baselines_find(struct db *db, const char *name)
{
    return page_find(db, &baselines_source, "b.name = :id", "baseline", name);
}

void baselines_delete(struct db *db, const char *name)
{
    if (baselines_find(db, name))
        db_execute(db, "DELETE FROM baselines WHERE name = :name", PARAMS(PARAM("name", name)));
}

const char *baselines_holding(struct db *db, const char *job_or_run_id)
{
    return db_select_text(
        db,
        "SELECT name FROM baselines WHERE job_seq IN (SELECT seq FROM families WHERE id = :id"
        " UNION SELECT job_seq FROM runs WHERE id = :id UNION SELECT j.parent_seq"
        "  FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id = :id) LIMIT 1",
        PARAMS(PARAM("id", job_or_run_id)));
}
