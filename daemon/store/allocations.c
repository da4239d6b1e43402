#include "store/allocations.h"

#include "base/random.h"
#include "store/db.h"

#define RECORD struct allocation
PRIVATE_RECORD_TYPE(allocation_type, NULL, NULL) = {
    FIELD(id, 0),
    FIELD(job_id, 0),
    FIELD(slurm_id, NULLABLE),
    FIELD(status, NULLABLE),
    FIELD(status_ms, 0),
    FIELD(unwanted_ms, NULLABLE),
    FIELD(machine_seq, NULLABLE),
    NESTED(route, FIELD_RECORD, route_type, 0),
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    {0},
};
#undef RECORD

#define SELECT_ALLOCATION                                                                          \
    "SELECT a.id, a.job_id, a.slurm_id, a.status, :now - a.status_since AS status_ms,"             \
    " :now - a.unwanted_since AS unwanted_ms, a.machine_seq"

int64_t allocations_count(struct db *db)
{
    return db_select_integer(db, "SELECT count(*) FROM allocations", NULL);
}

int64_t allocations_open(struct db *db, const char *route_text, int64_t limit)
{
    struct strings jobs =
        db_select_strings(db,
                          "SELECT id FROM jobs WHERE state = 'queued' AND route = :route"
                          " AND id NOT IN (SELECT job_id FROM allocations)"
                          " ORDER BY priority DESC, seq LIMIT max(0, :limit)",
                          PARAMS(PARAM("route", route_text), PARAM("limit", limit)));
    FOR_EACH (job, jobs) {
        struct id id = id_generate();
        db_execute(db,
                   "INSERT INTO allocations (id, job_id, status_since) VALUES (:id, :job, :now)",
                   PARAMS(PARAM("id", id.text), PARAM("job", *job)));
    }
    return (int64_t)jobs.count;
}

struct allocations allocations_list(struct db *db)
{
    db_execute(db,
               "UPDATE allocations SET unwanted_since = :now WHERE unwanted_since IS NULL"
               " AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = job_id"
               "  AND NOT j.cancel_requested AND j.state IN ('queued', 'running'))",
               NULL);
    static const char sql[] = SELECT_ALLOCATION ", j.route, j.settings FROM allocations a"
                                                " LEFT JOIN jobs j ON j.id = job_id ORDER BY a.seq";
    return LIST_AS(allocations, db_select(db, &allocation_type, sql, NULL));
}

struct allocation *allocations_find(struct db *db, const char *id)
{
    return db_select_one(db, &allocation_type,
                         SELECT_ALLOCATION " FROM allocations a WHERE id = :id",
                         PARAMS(PARAM("id", id)));
}

struct allocation *allocations_find_for_job(struct db *db, const char *job_id)
{
    return db_select_one(db, &allocation_type,
                         SELECT_ALLOCATION " FROM allocations a WHERE job_id = :id",
                         PARAMS(PARAM("id", job_id)));
}

void allocations_set_status(struct db *db, const char *id, const char *slurm_id, const char *status)
{
    db_execute(db,
               "UPDATE allocations SET slurm_id = coalesce(:slurm_id, slurm_id), status = :status,"
               " status_since = iif(status IS :status, status_since, :now) WHERE id = :id"
               " AND (status IS NOT :status OR slurm_id IS NOT coalesce(:slurm_id, slurm_id))",
               PARAMS(PARAM("id", id), PARAM("slurm_id", slurm_id), PARAM("status", status)));
}

void allocations_set_machine(struct db *db, const char *id, int64_t machine_seq)
{
    db_execute(db, "UPDATE allocations SET machine_seq = :machine WHERE id = :id",
               PARAMS(PARAM("id", id), PARAM("machine", machine_seq)));
}

void allocations_close(struct db *db, const char *id)
{
    db_execute(db, "DELETE FROM allocations WHERE :id IS NULL OR id = :id",
               PARAMS(PARAM("id", id)));
}
