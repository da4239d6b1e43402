#include "store/series.h"

#include "base/random.h"
#include "store/db.h"

static const struct page_filter filters[] = {
    {"platform", "s.platform = :platform", NULL},
    {"machine", "m.name = :machine", NULL},
    {"workload", "s.settings ->> 'workload' = :workload", NULL},
    {"runtime", "s.settings ->> 'runtime' = :runtime", NULL},
    {"strategy", "s.settings ->> 'strategy' = :strategy", NULL},
    {"q", "instr(lower(s.name), lower(:q))", NULL},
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

json_t *series_find(struct db *db, const char *id)
{
    return page_find(db, &series_source, "s.id = :id", "series", id);
}
