#include "store/selection.h"

#include "model/machine.h"
#include "store/baselines.h"
#include "store/db.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"

const char *const selection_kind_names[] = {"run", "job", "machine", "platform", "baseline", NULL};

/* With max(), SQLite takes the other columns from the row that has it. */
static struct runs latest_runs(struct db *db, const char *of_series, const char *id)
{
    const char *condition =
        arena_printf(db->arena,
                     "r.seq IN (SELECT seq FROM (SELECT l.seq, max(l.started_at) FROM series t"
                     " JOIN runs l ON l.seq = %s WHERE %s GROUP BY t.machine_seq, t.key))"
                     " ORDER BY s.name, m.name",
                     LATEST_POINT_OF("t.seq"), of_series);
    return LIST_AS(runs, page_select(db, &runs_source, condition, PARAMS(PARAM("id", id))));
}

struct runs selection_runs(struct db *db, enum selection_kind kind, const char *name)
{
    switch (kind) {
    case SELECT_RUN: {
        struct run *run = runs_find(db, name);
        return (struct runs){.items = run, .count = run ? 1 : 0};
    }
    case SELECT_MACHINE: {
        const struct machine *machine = machines_find(db, name);
        return latest_runs(db, "t.machine_seq = (SELECT seq FROM machines WHERE id = :id)",
                           machine ? machine->id : NULL);
    }
    case SELECT_PLATFORM:
        if (!db_select_integer(db, "SELECT 1 FROM jobs WHERE platform = :tag",
                               PARAMS(PARAM("tag", name))))
            db_refuse(db, ERROR_NOT_FOUND, "No job has the platform \"%.80s\".", name);
        return latest_runs(db, "t.platform = :id", name);
    case SELECT_BASELINE: {
        const struct baseline *baseline = baselines_find(db, name);
        return runs_of_job(db, baseline ? baseline->job_id : NULL);
    }
    default:
        return runs_of_job(db, jobs_find(db, name) ? name : NULL);
    }
}
