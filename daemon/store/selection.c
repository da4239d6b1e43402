#include "store/selection.h"

#include "store/baselines.h"
#include "store/db.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"

/* With max(), SQLite takes the other columns from the row that has it. */
#define LATEST_WHERE(condition)                                                                    \
    "r.seq IN (SELECT seq FROM (SELECT l.seq, max(l.started_at) FROM series t"                     \
    " JOIN runs l ON l.seq = (SELECT seq FROM runs WHERE series_seq = t.seq AND usable"            \
    "  ORDER BY started_at DESC, seq DESC LIMIT 1)"                                                \
    " WHERE " condition " GROUP BY t.machine_seq, t.key)) ORDER BY s.name, m.name"

static json_t *latest_of_machine(struct db *db, const char *name)
{
    json_t *machine = machines_find(db, name);
    json_t *runs = page_rows_where(
        db, &runs_source, LATEST_WHERE("t.machine_seq = (SELECT seq FROM machines WHERE id = :id)"),
        db_with_id(json_get_text(machine, "id")));
    json_decref(machine);
    return runs;
}

static json_t *latest_of_platform(struct db *db, const char *tag)
{
    if (!db_integer(db, "SELECT 1 FROM jobs WHERE platform = :id LIMIT 1", db_with_id(tag)))
        db_refuse(db, ERROR_NOT_FOUND, "No job has the platform \"%.80s\".", tag);
    return page_rows_where(db, &runs_source, LATEST_WHERE("t.platform = :id"), db_with_id(tag));
}

json_t *selection_runs(struct db *db, const char *kind, const char *name)
{
    if (string_is(kind, "run"))
        return json_pack("[o*]", runs_find(db, name));
    if (string_is(kind, "machine"))
        return latest_of_machine(db, name);
    if (string_is(kind, "platform"))
        return latest_of_platform(db, name);
    bool pinned = string_is(kind, "baseline");
    json_t *found = pinned ? baselines_find(db, name) : jobs_find(db, name);
    json_t *runs = runs_of_job(db, json_get_text(found, pinned ? "job_id" : "id"));
    json_decref(found);
    return runs;
}
