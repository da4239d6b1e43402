/* The queries for machines, and for the gauges of the whole lab. */
#include "store/db.h"
#include "store/tables.h"

#define MACHINE_JOBS                                                                               \
    " FROM jobs j INDEXED BY jobs_running WHERE j.state = 'running' AND j.machine_seq = m.seq)"
#define MACHINE_STATE                                                                              \
    "CASE WHEN m.retired THEN 'retired' WHEN m.kind = 'imported' THEN 'imported'"                  \
    " WHEN m.offline_since IS NOT NULL THEN 'offline' WHEN m.drained THEN 'drained'"               \
    " WHEN EXISTS (SELECT 1" MACHINE_JOBS " THEN 'busy' ELSE 'idle' END AS state"

static const struct page_filter filters[] = {
    {"state", "state = :state", NULL},
    {"platform", "EXISTS (SELECT 1 FROM json_each(m.platforms) WHERE value = :platform)", NULL},
    {"machine", "m.name = :machine", NULL},
    {"q", "instr(lower(m.name), lower(:q))", NULL},
    {0},
};

/* All but the two long documents. */
#define SELECT_BRIEF                                                                               \
    "SELECT m.seq, m.id, m.name, " MACHINE_STATE ", m.kind, m.version, m.workers, m.drained,"      \
    " m.offline_since, m.platforms, m.offers, m.retired, m.turn, m.own_name, m.key_digest,"        \
    " m.session_digest, m.instance, (SELECT json_group_array(j.id)" MACHINE_JOBS " AS jobs,"       \
    " (SELECT max(j.exclusive)" MACHINE_JOBS " AS exclusive"

const struct page_source machines_source = {
    .type = &machine_type,
    .select = SELECT_BRIEF ", m.runtimes, m.description FROM machines m",
    .seq = "m.seq",
    .filters = filters,
    .states = machine_state_names,
};

struct machine *machines_find(struct db *db, const char *id)
{
    return page_find(db, &machines_source, ":id IN (m.id, m.name) ORDER BY m.id <> :id, m.retired",
                     "machine", id);
}

struct machine *machines_find_by_session(struct db *db, const char *session_digest)
{
    return db_select_one(db, &machine_type,
                         "SELECT seq, id, name, kind, offline_since FROM machines"
                         " WHERE session_digest = :session_digest",
                         BIND(session_digest));
}

static struct machines select_brief(struct db *db, const char *where, const struct param *params)
{
    const char *sql =
        arena_printf(db->arena, SELECT_BRIEF " FROM machines m WHERE %s ORDER BY m.seq", where);
    return LIST_AS(machines, db_select(db, &machine_type, sql, params));
}

struct machines machines_of_lab(struct db *db)
{
    return select_brief(db, "NOT retired AND kind <> 'imported'", NULL);
}

struct machines machines_excluded_nodes(struct db *db)
{
    return select_brief(db, "kind = 'slurm' AND (drained OR retired)", NULL);
}

struct machines machines_called(struct db *db, const char *id, const char *name)
{
    return select_brief(db, "id = :id OR :name IN (name, own_name)", BIND(id, name));
}

struct runtime_statuses machines_remote_runtimes(struct db *db, bool *hub_measures)
{
    *hub_measures =
        db_select_integer(db, "SELECT 1 FROM machines WHERE kind = 'hub' AND NOT retired", NULL);
    const char *sql = "SELECT DISTINCT r.value AS '*' FROM machines m, json_each(m.runtimes) r"
                      " WHERE m.kind IN ('agent', 'slurm') AND NOT m.retired";
    return LIST_AS(runtime_statuses, db_select(db, &runtime_status_type, sql, NULL));
}

int64_t machines_find_or_add(struct db *db, const char *name)
{
    const char *find = "SELECT seq FROM machines WHERE name = :name"
                       " OR (own_name = :name AND NOT retired) ORDER BY name = :name DESC";
    const char *add = "INSERT INTO machines (id, kind, name, own_name, platforms, description)"
                      " VALUES (:id, 'imported', :name, :name, '[]', '{}') RETURNING seq";
    const char *id = db_new_id(db);
    int64_t seq = db_select_integer(db, find, BIND(name));
    return seq ? seq : db_select_integer(db, add, BIND(id, name));
}

void machines_save_report(struct db *db, struct machine *machine)
{
#define REPORTED                                                                                   \
    "id, kind, name, own_name, version, platforms, workers, offers, runtimes, description,"        \
    " key_digest, session_digest, instance, retired, offline_since"
#define REPORT                                                                                     \
    ":id, :kind, :name, :own_name, :version, :platforms, :workers, :offers, :runtimes,"            \
    " :description, :key_digest, :session_digest, :instance, 0, NULL"
    const char *update =
        "UPDATE machines SET (" REPORTED ") = (" REPORT ") WHERE seq = :seq RETURNING seq";
    const char *insert = "INSERT INTO machines (" REPORTED ") VALUES (" REPORT ") RETURNING seq";
    machine->seq = db_select_integer(db, machine->seq ? update : insert,
                                     PARAMS(PARAM_FIELDS(&machine_type, machine)));
    db_announce(db, machine->id);
}

void machines_save_status(struct db *db, const struct machine *machine)
{
    const char *sql = "UPDATE machines SET name = :name, drained = :drained, retired = :retired,"
                      " offline_since = :offline_since, key_digest = :key_digest,"
                      " session_digest = :session_digest WHERE seq = :seq";
    db_execute(db, sql, PARAMS(PARAM_FIELDS(&machine_type, machine)));
    db_announce(db, machine->id);
}

void machines_take_turn(struct db *db, int64_t seq)
{
    db_execute(db,
               "UPDATE machines SET turn = (SELECT max(turn) + 1 FROM machines) WHERE seq = :seq",
               BIND(seq));
}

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
