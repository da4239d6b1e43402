#include "store/machines.h"

#include "base/random.h"
#include "store/db.h"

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
                         " WHERE session_digest = :digest",
                         PARAMS(PARAM("digest", session_digest)));
}

#define BRIEF_WHERE(condition) SELECT_BRIEF " FROM machines m WHERE " condition " ORDER BY m.seq"

struct machines machines_of_lab(struct db *db)
{
    return LIST_AS(machines, db_select(db, &machine_type,
                                       BRIEF_WHERE("NOT retired AND kind <> 'imported'"), NULL));
}

struct machines machines_excluded_nodes(struct db *db)
{
    return LIST_AS(
        machines,
        db_select(db, &machine_type, BRIEF_WHERE("kind = 'slurm' AND (drained OR retired)"), NULL));
}

struct machines machines_called(struct db *db, const char *id, const char *name)
{
    return LIST_AS(machines, db_select(db, &machine_type,
                                       BRIEF_WHERE("id = :id OR :name IN (name, own_name)"),
                                       PARAMS(PARAM("id", id), PARAM("name", name))));
}

struct runtime_statuses machines_remote_runtimes(struct db *db, bool *hub_measures)
{
    *hub_measures =
        db_select_integer(db, "SELECT 1 FROM machines WHERE kind = 'hub' AND NOT retired", NULL);
    return LIST_AS(runtime_statuses,
                   db_select(db, &runtime_status_type,
                             "SELECT DISTINCT r.value AS '*' FROM machines m,"
                             " json_each(m.runtimes) r"
                             " WHERE m.kind IN ('agent', 'slurm') AND NOT m.retired",
                             NULL));
}

int64_t machines_intern(struct db *db, const struct machine *machine)
{
    int64_t seq = db_select_integer(db,
                                    "SELECT seq FROM machines WHERE id = :id OR name = :name"
                                    " OR (own_name = :name AND :id IS NULL AND NOT retired)"
                                    " ORDER BY id IS :id DESC, name = :name DESC",
                                    PARAMS(PARAM_FIELDS(&machine_type, machine)));
    if (seq)
        return seq;
    struct id new_id = id_generate();
    return db_select_integer(
        db,
        "INSERT INTO machines (id, kind, name, own_name, version, workers, retired, platforms,"
        " offers, runtimes, description) VALUES (coalesce(:id, :new_id), 'imported', :name, :name,"
        " :version, :workers, :retired, :platforms, iif(:corpora IS NULL, '{}', :offers),"
        " :runtimes, :description) RETURNING seq",
        PARAMS(PARAM("new_id", new_id.text), PARAM_FIELDS(&machine_type, machine)));
}

void machines_save_report(struct db *db, struct machine *machine)
{
#define REPORTED                                                                                   \
    "id, kind, name, own_name, version, platforms, workers, offers, runtimes, description,"        \
    " key_digest, session_digest, instance, retired, offline_since"
#define REPORT                                                                                     \
    ":id, :kind, :name, :own_name, :version, :platforms, :workers, :offers, :runtimes,"            \
    " :description, :key_digest, :session_digest, :instance, 0, NULL"
    machine->seq = db_select_integer(db,
                                     machine->seq ? "UPDATE machines SET (" REPORTED ") = (" REPORT
                                                    ") WHERE seq = :seq RETURNING seq"
                                                  : "INSERT INTO machines (" REPORTED
                                                    ") VALUES (" REPORT ") RETURNING seq",
                                     PARAMS(PARAM_FIELDS(&machine_type, machine)));
    db_announce(db, machine->id);
}

void machines_save_status(struct db *db, const struct machine *machine)
{
    db_execute(db,
               "UPDATE machines SET name = :name, drained = :drained, retired = :retired,"
               " offline_since = :offline_since, key_digest = :key_digest,"
               " session_digest = :session_digest WHERE seq = :seq",
               PARAMS(PARAM_FIELDS(&machine_type, machine)));
    db_announce(db, machine->id);
}

void machines_take_turn(struct db *db, int64_t seq)
{
    db_execute(db,
               "UPDATE machines SET turn = (SELECT max(turn) + 1 FROM machines) WHERE seq = :seq",
               PARAMS(PARAM("seq", seq)));
}
