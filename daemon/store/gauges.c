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
    const char *changes = "SELECT count(*) FROM changes c"
                          " WHERE acknowledged_at IS NULL AND NOT hidden AND " IS_MAIN_CHANGE;
    const char *latest =
        "r.seq IN (SELECT l.seq FROM series s CROSS JOIN runs l ON l.seq = " LATEST_POINT
        " ORDER BY l.started_at DESC, l.seq LIMIT :max_listed) ORDER BY r.started_at DESC, r.seq";
    return (struct gauges){
        .jobs = db_select_figures(db, jobs, NULL),
        .queue_age_seconds = (double)db_select_integer(db, age, NULL) / 1e3,
        .machines = db_select_figures(db, machines, BIND(states)),
        .machines_up = db_select_figures(db, up, BIND(max_listed)),
        .open_changes = db_select_integer(db, changes, NULL),
        .series_count = db_select_integer(db, "SELECT count(*) FROM series", NULL),
        .latest_runs = LIST_AS(runs, page_select(db, &runs_source, latest, BIND(max_listed))),
    };
}
