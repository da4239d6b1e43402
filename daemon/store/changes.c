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
    .select = "SELECT c.seq, c.id, iif(c.acknowledged_at IS NULL, 'open', 'acknowledged') AS state,"
              " s.id AS series_id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " c.run_id, c.happened_at AS 'time:time', c.ratio, c.conditions AS 'conditions:json',"
              " c.acknowledged_at AS 'acknowledged_at:time'"
              " FROM changes c CROSS JOIN series s ON s.seq = c.series_seq"
              " CROSS JOIN machines m ON m.seq = s.machine_seq",
    .seq = "c.seq",
    .filters = filters,
    .states = "open acknowledged",
};

#define THE_SERIES "(SELECT seq FROM series WHERE id = :series)"

void changes_replace(struct db *db, const char *series_id, int64_t since, const json_t *steps)
{
    json_t *kept = json_array();
    FOR_EACH_ITEM (step, i, steps) {
        json_t *row = json_copy(step);
        json_set_text(row, "series", series_id);
        json_set_text(row, "id", id_generate().text);
        json_object_set(row, "kept", kept);
        int64_t seq = db_integer(
            db,
            "UPDATE changes SET run_id = :run_id, happened_at = :happened_at, ratio = :ratio,"
            " conditions = :conditions WHERE seq = (SELECT seq FROM changes WHERE series_seq "
            "= " THE_SERIES
            " AND happened_at BETWEEN :earliest AND :latest AND (ratio > 1) = (:ratio > 1)"
            " AND seq NOT IN (SELECT value FROM json_each(:kept))"
            " ORDER BY abs(happened_at - :happened_at) LIMIT 1) RETURNING seq",
            json_incref(row));
        if (!seq)
            seq = db_integer(
                db,
                "INSERT INTO changes (id, series_seq, run_id, happened_at, ratio, conditions)"
                " VALUES (:id, " THE_SERIES ", :run_id, :happened_at, :ratio, :conditions)"
                " RETURNING seq",
                json_incref(row));
        json_decref(row);
        json_array_append_new(kept, json_integer(seq));
    }
    db_run(db,
           "DELETE FROM changes WHERE series_seq = " THE_SERIES " AND happened_at >= :since"
           " AND seq NOT IN (SELECT value FROM json_each(:kept))",
           json_pack("{s:s, s:I, s:o}", "series", series_id, "since", (json_int_t)since, "kept",
                     kept));
}

json_t *changes_find(struct db *db, const char *id)
{
    return page_find(db, &changes_source, "c.id = :id", "change", id);
}

json_t *changes_of_series(struct db *db, const char *series_id)
{
    return page_rows_where(db, &changes_source,
                           "c.series_seq = " THE_SERIES " ORDER BY c.happened_at",
                           json_pack("{s:s}", "series", series_id));
}

json_t *changes_between_runs(struct db *db, const char *first_run_id, const char *second_run_id)
{
    /* By the jobs' times, since each series has its own moment within a job. */
#define BOTH "FROM runs r JOIN jobs j ON j.seq = r.job_seq WHERE r.id IN (:first, :second))"
    return page_rows_where(db, &changes_source,
                           "c.happened_at > (SELECT min(j.finished_at) " BOTH
                           " AND c.happened_at <= (SELECT max(j.finished_at) " BOTH
                           " AND s.machine_seq IN (SELECT r.machine_seq " BOTH
                           " AND s.seq NOT IN (SELECT r.series_seq " BOTH
                           " ORDER BY c.happened_at LIMIT 100",
                           json_pack("{s:s, s:s}", "first", first_run_id, "second", second_run_id));
}

void changes_acknowledge(struct db *db, const char *id)
{
    json_t *parameters = db_with_id(id);
    db_with_now(parameters);
    db_run(db,
           "UPDATE changes SET acknowledged_at = coalesce(acknowledged_at, :now) WHERE id = :id",
           parameters);
    db_announce(db, id);
}
