#include "store/changes.h"

#include "base/random.h"
#include "store/db.h"

static const struct page_filter filters[] = {
    {"state", "state = :state", NULL},
    {"platform", "s.platform = :platform", NULL},
    {"machine", "m.name = :machine", NULL},
    {"series", "s.id = :series", NULL},
    {"q", "instr(lower(s.name), lower(:q))", NULL},
    {0},
};

const struct page_source changes_source = {
    .type = &change_type,
    .select = "SELECT c.seq, c.id, iif(c.acknowledged_at IS NULL, 'open', 'acknowledged') AS state,"
              " s.id AS series_id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " c.run_id, c.happened_at AS time, c.ratio, c.conditions,"
              " c.acknowledged_at"
              " FROM changes c CROSS JOIN series s ON s.seq = c.series_seq"
              " CROSS JOIN machines m ON m.seq = s.machine_seq",
    .seq = "c.seq",
    .filters = filters,
    .states = change_state_names,
};

struct change *changes_find(struct db *db, const char *id)
{
    return page_find(db, &changes_source, "c.id = :id", "change", id);
}

#define THE_SERIES "(SELECT seq FROM series WHERE id = :series)"

struct changes changes_of_series(struct db *db, const char *series_id, int64_t since)
{
    return LIST_AS(changes, page_select(db, &changes_source,
                                        "c.series_seq = " THE_SERIES
                                        " AND c.happened_at >= :since ORDER BY c.happened_at",
                                        PARAMS(PARAM("series", series_id), PARAM("since", since))));
}

struct changes changes_between_runs(struct db *db, const char *first_run_id,
                                    const char *second_run_id)
{
    /* By the jobs' times, since each series has its own moment within a job. */
#define BOTH "FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id IN (:first, :second))"
    const char *condition =
        "c.happened_at > (SELECT min(j.finished_at) " BOTH
        " AND c.happened_at <= (SELECT max(j.finished_at) " BOTH
        " AND s.machine_seq IN (SELECT r.machine_seq " BOTH
        " AND s.seq NOT IN (SELECT r.series_seq " BOTH " ORDER BY c.happened_at LIMIT 100";
    return LIST_AS(
        changes, page_select(db, &changes_source, condition,
                             PARAMS(PARAM("first", first_run_id), PARAM("second", second_run_id))));
}

void changes_save(struct db *db, const char *series_id, const struct change *change)
{
    struct id id = id_generate();
    db_execute(db,
               change->id
                   ? "UPDATE changes SET run_id = :run_id, happened_at = :time, ratio = :ratio,"
                     " conditions = :conditions WHERE id = :id"
                   : "INSERT INTO changes (id, series_seq, run_id, happened_at, ratio, conditions)"
                     " VALUES (:new_id, " THE_SERIES ", :run_id, :time, :ratio, :conditions)",
               PARAMS(PARAM("new_id", id.text), PARAM("series", series_id),
                      PARAM_FIELDS(&change_type, change)));
}

void changes_delete(struct db *db, const char *id)
{
    db_execute(db, "DELETE FROM changes WHERE id = :id", PARAMS(PARAM("id", id)));
}

void changes_acknowledge(struct db *db, const char *id)
{
    db_execute(
        db, "UPDATE changes SET acknowledged_at = coalesce(acknowledged_at, :now) WHERE id = :id",
        PARAMS(PARAM("id", id)));
    db_announce(db, id);
}
