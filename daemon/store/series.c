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

int64_t series_intern(struct db *db, const json_t *place, const json_t *run)
{
    json_t *row = json_copy((json_t *)place);
    json_set_text(row, "platform", json_get_text_or(place, "platform", ""));
    json_set_text(row, "id", id_generate().text);
    json_copy_member(row, run, "name");
    json_object_set_new(row, "case",
                        json_is_object(json_object_get(run, "case"))
                            ? json_incref(json_object_get(run, "case"))
                            : json_string("null"));
    return db_integer(db,
                      "INSERT INTO series (id, machine_seq, platform, key, name, settings)"
                      " VALUES (iif(:series_id IS NULL OR :series_id IN (SELECT id FROM series),"
                      " :id, :series_id), :machine_seq, :platform, :series_key, :name, :case)"
                      " ON CONFLICT (machine_seq, platform, key) DO UPDATE"
                      " SET name = :name, settings = :case RETURNING seq",
                      row);
}

json_t *series_latest_medians(struct db *db, const json_t *plan)
{
    json_t *keys = json_array();
    FOR_EACH_ITEM (entry, i, json_object_get(plan, "cases"))
        json_array_append(keys, json_object_get(entry, "series_key"));
    json_t *rows = db_rows(
        db,
        "SELECT s.key, r.median_ns FROM series s CROSS JOIN runs r ON r.seq = (SELECT seq FROM runs"
        "  WHERE series_seq = s.seq AND usable ORDER BY started_at DESC, seq DESC LIMIT 1)"
        " WHERE s.key IN (SELECT value FROM json_each(:keys))"
        " ORDER BY s.platform = coalesce(:platform, ''), r.started_at",
        json_pack("{s:o, s:s?}", "keys", keys, "platform",
                  json_get_text(json_object_get(plan, "settings"), "platform")));
    json_t *medians = json_object();
    FOR_EACH_ITEM (row, i, rows)
        json_object_set(medians, json_get_text(row, "key"), json_object_get(row, "median_ns"));
    json_decref(rows);
    return medians;
}

json_t *series_find(struct db *db, const char *id)
{
    return page_find(db, &series_source, "s.id = :id", "series", id);
}
