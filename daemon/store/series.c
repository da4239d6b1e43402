#include "store/series.h"

#include "base/random.h"
#include "store/db.h"

static const struct page_filter filters[] = {
    {"platform", "s.platform = :platform"},
    {"machine", "m.name = :machine"},
    {"workload", "s.settings ->> 'workload' = :workload"},
    {"runtime", "s.settings ->> 'runtime' = :runtime"},
    {"strategy", "s.settings ->> 'strategy' = :strategy"},
    {"q", "instr(lower(s.name), lower(:q))"},
    {0},
};

const struct page_source series_source = {
    .select = "SELECT s.seq, s.id, s.name, m.name AS machine, nullif(s.platform, '') AS platform,"
              " s.settings AS 'case:json', latest.started_at AS 'latest_at:time',"
              " latest.median_ns AS latest_median_ns"
              " FROM series s CROSS JOIN machines m ON m.seq = s.machine_seq"
              " LEFT JOIN runs latest ON latest.seq = (SELECT seq FROM runs"
              "  WHERE series_seq = s.seq AND usable ORDER BY started_at DESC, seq DESC LIMIT 1)",
    .seq = "s.seq",
    .filters = filters,
};

int64_t series_intern(struct db *db, const json_t *job, const char *key, const json_t *run)
{
    json_t *row = json_copy((json_t *)job);
    json_set_text(row, "platform", json_get_text_or(job, "platform", ""));
    json_set_text(row, "key", key);
    json_set_text(row, "id", id_generate().text);
    json_copy_member(row, run, "name");
    json_copy_member(row, run, "case");
    return db_integer(db,
                      "INSERT INTO series (id, machine_seq, platform, key, name, settings)"
                      " VALUES (:id, :machine_seq, :platform, :key, :name, :case)"
                      " ON CONFLICT (machine_seq, platform, key) DO UPDATE"
                      " SET name = :name, settings = :case RETURNING seq",
                      row);
}

#define OF_THIS_SERIES "r.series_seq = (SELECT seq FROM series WHERE id = :id)"

json_t *series_find(struct db *db, const char *id)
{
    json_t *series = page_find(db, &series_source, "s.id = :id", "series", id);
    if (!series)
        return NULL;
    json_t *points = db_rows(db,
                             "SELECT r.id AS run_id, r.started_at AS 'time:time', r.median_ns,"
                             " r.ci_low_ns, r.ci_high_ns FROM runs r WHERE " OF_THIS_SERIES
                             " AND usable ORDER BY r.started_at, r.seq",
                             db_with_id(id));
    int64_t runs =
        db_integer(db, "SELECT count(*) FROM runs r WHERE " OF_THIS_SERIES, db_with_id(id));
    json_set_integer(series, "runs_left_out", runs - (int64_t)json_array_size(points));
    json_object_set_new(series, "points", points);
    return series;
}
