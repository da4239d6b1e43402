/* The queries for schedules. */
#include "store/db.h"
#include "store/tables.h"

#define STATE "iif(s.next_at IS NULL, 'paused', 'active')"

static const struct page_filter filters[] = {
    {"state", STATE " = :state", NULL},
    {"q", "contains(s.name, :q)", NULL},
    {0},
};

const struct page_source schedules_source = {
    .type = &schedule_type,
    .select = "SELECT s.seq, s.id, s.name, " STATE " AS state, s.timing, s.spec, s.created_at,"
              " s.next_at, s.turns_skipped, s.error, j.id AS last_job_id, j.created_at AS last_at,"
              " coalesce(j.state, '') AS last_job_state,"
              " coalesce(" JOB_PARTLY_DONE
              ", 0) AS last_job_partly_done FROM schedules s LEFT JOIN jobs j"
              " ON j.seq = (SELECT max(seq) FROM jobs WHERE schedule_seq = s.seq)",
    .seq = "s.seq",
    .filters = filters,
    .states = schedule_state_names,
};

struct schedule *schedules_find(struct db *db, const char *id)
{
    return page_find(db, &schedules_source, "s.id = :id", "schedule", id);
}

struct schedules schedules_all(struct db *db)
{
    return LIST_AS(schedules, page_select(db, &schedules_source, "1", NULL));
}

struct schedules schedules_first_due(struct db *db, int64_t limit)
{
    const char *condition = "s.next_at IS NOT NULL ORDER BY s.next_at LIMIT :limit";
    return LIST_AS(schedules, page_select(db, &schedules_source, condition, BIND(limit)));
}

const char *schedules_last_measured(struct db *db, const char *id)
{
    const char *sql =
        "SELECT j.id FROM jobs j WHERE schedule_seq = (SELECT seq FROM schedules WHERE id = :id)"
        " AND (+state = 'done' OR (+state = 'failed' AND EXISTS (SELECT 1 FROM runs"
        "  WHERE job_seq IN (SELECT seq FROM families WHERE id = j.id) AND +state <> "
        "'unsupported')))"
        " ORDER BY j.seq DESC LIMIT 1";
    return db_select_text(db, sql, BIND(id));
}

int64_t schedules_count(struct db *db)
{
    return db_select_integer(db, "SELECT count(*) FROM schedules", NULL);
}

void schedules_save(struct db *db, const struct schedule *schedule)
{
    db_execute(db,
               "INSERT INTO schedules (id, name, timing, spec, created_at, next_at, turns_skipped,"
               " error) VALUES (:id, :name, :timing, :spec, :created_at, :next_at, :turns_skipped,"
               " :error) ON CONFLICT (id) DO UPDATE SET name = :name, timing = :timing,"
               " spec = :spec, next_at = :next_at, turns_skipped = :turns_skipped, error = :error",
               PARAMS(PARAM_FIELDS(&schedule_type, schedule)));
    db_announce(db, schedule->id);
}

void schedules_delete(struct db *db, const char *id)
{
    schedules_find(db, id);
    db_execute(db, "DELETE FROM schedules WHERE id = :id", BIND(id));
    db_announce(db, id);
}
