#include "store/schedules.h"

#include "store/alerts.h"
#include "store/db.h"

#define MAX_SCHEDULES 1000
#define WITH_LAST_JOB                                                                              \
    " FROM schedules s LEFT JOIN jobs j"                                                           \
    " ON j.seq = (SELECT max(seq) FROM jobs WHERE schedule_seq = s.seq)"

static const struct page_filter filters[] = {
    {"state", "iif(s.next_at IS NULL, 'paused', 'active') = :state", NULL},
    {"q", "instr(lower(s.name), lower(:q))", NULL},
    {0},
};

const struct page_source schedules_source = {
    .select = "SELECT s.seq, s.id, s.name, iif(s.next_at IS NULL, 'paused', 'active') AS state,"
              " s.timing ->> 'cron' AS cron, s.timing ->> 'timezone' AS timezone,"
              " s.timing ->> 'interval' AS interval, s.spec AS 'spec:json',"
              " s.created_at AS 'created_at:time', s.next_at AS 'next_at:time', s.turns_skipped,"
              " s.error, j.id AS last_job_id, j.state AS last_job_state,"
              " j.created_at AS 'last_at:time'" WITH_LAST_JOB,
    .seq = "s.seq",
    .filters = filters,
    .states = "active paused",
};

struct id schedules_insert(struct db *db, const json_t *schedule)
{
    if (db_integer(db, "SELECT count(*) FROM schedules", NULL) >= MAX_SCHEDULES)
        db_refuse(db, ERROR_CONFLICT, "There are %d schedules already; delete one first.",
                  MAX_SCHEDULES);
    const char *given = json_get_text(schedule, "id");
    struct id id = given ? id_from(given) : id_generate();
    json_t *row = db_with_now(json_copy((json_t *)schedule));
    json_set_text(row, "id", id.text);
    db_run(db,
           "INSERT INTO schedules (id, name, timing, spec, created_at, next_at, turns_skipped,"
           " error) VALUES (:id, :name, :timing, :spec, coalesce(:created_at, :now), :next_at,"
           " coalesce(:turns_skipped, 0), :error)",
           row);
    db_announce(db, id.text);
    return id;
}

void schedules_update(struct db *db, const char *id, const json_t *schedule)
{
    json_t *row = json_copy((json_t *)schedule);
    json_set_text(row, "id", id);
    db_run(db,
           "UPDATE schedules SET name = :name, timing = :timing,"
           " next_at = iif(timing = :timing AND :next_at NOTNULL, coalesce(next_at, :next_at), "
           ":next_at),"
           " error = iif(spec = :spec, error, NULL), spec = :spec WHERE id = :id",
           row);
    db_announce(db, id);
}

json_t *schedules_find(struct db *db, const char *id)
{
    return page_find(db, &schedules_source, "s.id = :id", "schedule", id);
}

json_t *schedules_find_stored(struct db *db, const char *id)
{
    json_t *schedule =
        db_row(db,
               "SELECT s.id, s.name, s.timing AS 'timing:json', s.spec AS 'spec:json', s.next_at,"
               " iif(j.state = 'queued', j.created_at, NULL) AS queued_since,"
               " s.error, j.state IN ('queued', 'running') AS 'busy:flag'" WITH_LAST_JOB
               " WHERE s.id = :id",
               db_with_id(id));
    return schedule ? schedule : schedules_find(db, id);
}

void schedules_delete(struct db *db, const char *id)
{
    json_decref(schedules_find(db, id));
    db_run(db, "DELETE FROM schedules WHERE id = :id", db_with_id(id));
    db_announce(db, id);
}

json_t *schedules_first_due(struct db *db)
{
    return db_row(
        db, "SELECT id, next_at FROM schedules WHERE next_at IS NOT NULL ORDER BY next_at LIMIT 1",
        NULL);
}

void schedules_advance(struct db *db, const json_t *schedule, int64_t next_at, bool skipped,
                       const char *refusal)
{
    const char *id = json_get_text(schedule, "id");
    db_announce(db, id);
    if (refusal && !json_get_text(schedule, "error"))
        alerts_raise(db, "schedule_refused",
                     json_pack("{s:s, s:s, s:o}", "schedule_id", id, "title",
                               json_get_text_or(schedule, "name", id), "error",
                               json_printable(refusal)));
    db_run(db,
           "UPDATE schedules SET next_at = :next_at, turns_skipped = turns_skipped + :skipped,"
           " error = iif(:skipped, coalesce(:refusal, error), :refusal) WHERE id = :id",
           json_pack("{s:s, s:I, s:b, s:o}", "id", id, "next_at", (json_int_t)next_at, "skipped",
                     skipped, "refusal", json_printable(refusal)));
}

json_t *schedules_active(struct db *db)
{
    return db_rows(
        db, "SELECT id, timing AS 'timing:json', next_at FROM schedules WHERE next_at IS NOT NULL",
        NULL);
}

void schedules_move(struct db *db, const char *id, int64_t next_at)
{
    db_run(db, "UPDATE schedules SET next_at = :next_at WHERE id = :id",
           json_pack("{s:s, s:I}", "id", id, "next_at", (json_int_t)next_at));
    db_announce(db, id);
}
