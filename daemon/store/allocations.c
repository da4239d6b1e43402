#include "store/allocations.h"

#include "base/clock.h"
#include "base/random.h"
#include "store/assignments.h"
#include "store/backlog.h"
#include "store/db.h"
#include "store/queue.h"

/* Enough to keep a cluster busy, and within the usual limits on one user's jobs. */
enum { MAX_OPEN = 200 };

void allocations_open(struct db *db)
{
    int64_t room = MAX_OPEN - db_integer(db, "SELECT count(*) FROM allocations", NULL);
    json_t *heads = backlog_heads(db);
    FOR_EACH_ITEM (head, i, heads) {
        const json_t *route = json_object_get(head, "route");
        if (!json_get_flag(route, "slurm") ||
            !backlog_is_turn_of(db, json_get_text(route, "turns")))
            continue;
        json_set_integer(head, "room", room);
        json_t *jobs = db_rows(db,
                               "SELECT id AS job_id FROM jobs WHERE state = 'queued'"
                               " AND route = :route_text"
                               " AND id NOT IN (SELECT job_id FROM allocations)"
                               " ORDER BY priority DESC, seq LIMIT max(0, :room)",
                               json_incref(head));
        FOR_EACH_ITEM (job, j, jobs) {
            json_set_text(job, "id", id_generate().text);
            db_run(db,
                   "INSERT INTO allocations (id, job_id, status_since) VALUES (:id, :job_id, :now)",
                   db_with_now(json_incref(job)));
        }
        room -= (int64_t)json_array_size(jobs);
        json_decref(jobs);
    }
    json_decref(heads);
}

json_t *allocations_list(struct db *db)
{
    db_run(db,
           "UPDATE allocations SET unwanted_since = :now WHERE unwanted_since IS NULL"
           " AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = job_id AND NOT j.cancel_requested"
           "  AND j.state IN ('queued', 'running'))",
           db_with_now(json_object()));
    return db_rows(
        db,
        "SELECT a.id, a.job_id, a.slurm_id, a.status, :now - a.status_since AS status_ms,"
        " :now - a.unwanted_since AS unwanted_ms, j.state AS job_state,"
        " a.machine_seq IS NOT NULL AS 'joined:flag', j.route AS 'route:json',"
        " j.settings AS 'settings:json'"
        " FROM allocations a LEFT JOIN jobs j ON j.id = a.job_id ORDER BY a.seq",
        db_with_now(json_object()));
}

void allocations_set_status(struct db *db, const char *id, const char *slurm_id, const char *status)
{
    db_run(db,
           "UPDATE allocations SET slurm_id = coalesce(:slurm_id, slurm_id), status = :status,"
           " status_since = iif(status IS :status, status_since, :now) WHERE id = :id"
           " AND (status IS NOT :status OR slurm_id IS NOT coalesce(:slurm_id, slurm_id))",
           db_with_now(json_pack("{s:s, s:o, s:o}", "id", id, "slurm_id", json_printable(slurm_id),
                                 "status", json_printable(status))));
}

void allocations_close(struct db *db, const char *id)
{
    db_run(db, "DELETE FROM allocations WHERE id = :id", db_with_id(id));
}

void allocations_abandon(struct db *db)
{
    json_t *jobs = db_values(
        db, "SELECT id FROM jobs WHERE state IN ('queued', 'running') AND route ->> 'slurm'", NULL);
    FOR_EACH_ITEM (id, i, jobs)
        queue_end(db, json_string_value(id), "failed", "the hub no longer uses Slurm");
    json_decref(jobs);
    db_run(db, "DELETE FROM allocations", NULL);
}

json_t *allocations_excluded_nodes(struct db *db)
{
    json_t *row = db_row(
        db,
        "SELECT json_group_object(own_name, iif(retired, 'retired', 'drained')) AS 'nodes:json'"
        " FROM machines WHERE kind = 'slurm' AND (drained OR retired)",
        NULL);
    json_t *nodes = json_incref(json_object_get(row, "nodes"));
    json_decref(row);
    return nodes;
}

static json_t *only_member(struct db *db, json_t *row)
{
    json_t *value = json_incref(json_object_iter_value(json_object_iter(row)));
    json_decref(row);
    if (!value)
        db_refuse(db, ERROR_CONFLICT, "This credential's job has no more use for it.");
    return value;
}

json_t *allocations_find_platform(struct db *db, const char *id)
{
    return only_member(db, db_row(db,
                                  "SELECT j.platform FROM allocations a JOIN jobs j"
                                  " ON j.id = a.job_id WHERE a.id = :id"
                                  " AND j.state IN ('queued', 'running')",
                                  db_with_id(id)));
}

void allocations_bind(struct db *db, const char *id, const char *machine_id)
{
    json_t *parameters = json_pack("{s:s, s:s}", "id", id, "machine", machine_id);
    json_t *first = db_row(db,
                           "UPDATE allocations SET machine_seq = " THE_MACHINE
                           " WHERE id = :id AND machine_seq IS NULL RETURNING job_id",
                           parameters);
    if (first) {
        /* Whatever the node had before ended with the allocation before. */
        queue_take_back(db, machine_id, NULL, NULL);
        queue_assign(db, json_get_text(first, "job_id"), machine_id);
    }
    json_decref(first);
    json_decref(allocations_check_holder(db, id, machine_id));
}

json_t *allocations_check_holder(struct db *db, const char *id, const char *machine_id)
{
    return only_member(
        db,
        db_row(db, "SELECT job_id FROM allocations WHERE id = :id AND machine_seq = " THE_MACHINE,
               json_pack("{s:s, s:s}", "id", id, "machine", machine_id)));
}
