#include "store/gauges.h"

#include "store/db.h"
#include "store/machines.h"

#define LATEST_OF_EACH_SERIES(value)                                                               \
    "SELECT s.id AS series, substr(s.name, 1, 200) AS name, m.name AS machine, s.platform, " value \
    " AS value FROM series s CROSS JOIN machines m ON m.seq = s.machine_seq"                       \
    " CROSS JOIN runs r ON r.seq = (SELECT seq FROM runs WHERE series_seq = s.seq AND usable"      \
    "  ORDER BY started_at DESC, seq DESC LIMIT 1) ORDER BY r.started_at DESC, r.seq LIMIT :most"

static const char *const queries[][2] = {
    {"jobs", "SELECT s.value AS state, (SELECT count(*) FROM jobs WHERE state = s.value"
             " AND route IS NOT NULL) AS value FROM json_each('[\"queued\", \"running\"]') s"},
    {"queue_age", "SELECT coalesce(max(0, :now - (SELECT created_at FROM jobs"
                  " WHERE state = 'queued' ORDER BY seq LIMIT 1)), 0) / 1e3 AS value"},
    {"machines", "SELECT s.value AS state, count(known.state) AS value FROM json_each(:states) s"
                 " LEFT JOIN (SELECT " MACHINE_STATE " FROM machines m) known"
                 " ON known.state = s.value GROUP BY s.value"},
    {"machine_up", "SELECT name AS machine, offline_since IS NULL AS value FROM machines"
                   " WHERE NOT retired AND kind IN ('hub', 'agent') ORDER BY seq LIMIT :most"},
    {"open_changes", "SELECT count(*) AS value FROM changes WHERE acknowledged_at IS NULL"},
    {"series", "SELECT count(*) AS value FROM series"},
    {"medians", LATEST_OF_EACH_SERIES("r.median_ns / 1e9")},
    {"measured_at", LATEST_OF_EACH_SERIES("r.started_at / 1e3")},
};

json_t *gauges_read(struct db *db)
{
    json_t *gauges = json_object();
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        json_object_set_new(
            gauges, queries[i][0],
            db_rows(db, queries[i][1],
                    db_with_now(json_pack("{s:i, s:o}", "most", GAUGES_MAX_LISTED, "states",
                                          json_words(machines_source.states)))));
    return gauges;
}
