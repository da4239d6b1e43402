/* The queries for the gauges of the whole lab. */
#include "store/db.h"
#include "store/tables.h"

struct gauges gauges_read(struct db *db, int64_t max_listed)
{
    struct strings states = {0};
    for (const char *const *state = machine_state_names; *state; state++)
        LIST_ADD(db->arena, &states, *state);
    const char *jobs =
        "SELECT s.value AS name, (SELECT count(*) FROM jobs WHERE state = s.value"
        " AND route IS NOT NULL) AS value FROM json_each('[\"queued\", \"running\"]') s";
    const char *age =
        "SELECT max(0, :now - created_at) FROM jobs WHERE state = 'queued' ORDER BY seq";
    const char *machines =
        "SELECT s.value AS name, count(known.state) AS value FROM json_each(:states) s LEFT JOIN"
        " (SELECT " MACHINE_STATE
        " FROM machines m) known ON known.state = s.value GROUP BY s.value";
    const char *up =
        "SELECT name, offline_since IS NULL AS value FROM machines"
        " WHERE NOT retired AND kind IN ('hub', 'agent') ORDER BY seq LIMIT :max_listed";
    const char *changes = "SELECT count(*) FROM changes WHERE acknowledged_at IS NULL";
    const char *latest =
        "SELECT s.id, substr(s.name, 1, 200) AS name, m.name AS machine, s.platform,"
        " r.started_at AS latest_at, r.median_ns AS latest_median_ns"
        " FROM series s CROSS JOIN machines m ON m.seq = s.machine_seq"
        " CROSS JOIN runs r ON r.seq = " LATEST_POINT
        " ORDER BY r.started_at DESC, r.seq LIMIT :max_listed";
    return (struct gauges){
        .jobs = db_select_figures(db, jobs, NULL),
        .queue_age_seconds = (double)db_select_integer(db, age, NULL) / 1e3,
        .machines = db_select_figures(db, machines, BIND(states)),
        .machines_up = db_select_figures(db, up, BIND(max_listed)),
        .open_changes = db_select_integer(db, changes, NULL),
        .series_count = db_select_integer(db, "SELECT count(*) FROM series", NULL),
        .latest_series =
            LIST_AS(series_list, db_select(db, &series_type, latest, BIND(max_listed))),
    };
}
