/* The queries for machines. */
#include "store/db.h"
#include "store/tables.h"

static const struct page_filter filters[] = {
    {"state", "state = :state", NULL},
    {"platform", "EXISTS (SELECT 1 FROM json_each(m.platforms) WHERE value = :platform)", NULL},
    {"machine", "m.name = :machine", NULL},
    {"q", "contains(m.name, :q)", NULL},
    {0},
};

/* All but the two long documents. */
#define SELECT_BRIEF                                                                               \
    "SELECT " MACHINE_COLUMNS ", m.turn, " MACHINE_STATE ","                                       \
    " (SELECT json_group_array(j.id)" MACHINE_JOBS " AS jobs,"                                     \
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
    const char *sql = "SELECT seq, id, name, kind, offline_since FROM machines"
                      " WHERE session_digest = :session_digest";
    return db_select_one(db, &machine_type, sql, BIND(session_digest));
}

static struct machines select_brief(struct db *db, const char *where, const struct param *params)
{
    const char *sql =
        arena_printf(db->arena, SELECT_BRIEF " FROM machines m WHERE %s ORDER BY m.seq", where);
    return LIST_AS(machines, db_select(db, &machine_type, sql, params));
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
