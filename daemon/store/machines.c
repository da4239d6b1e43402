#include "store/machines.h"

#include "base/random.h"
#include "model/machine.h"
#include "store/db.h"
#include "store/queue.h"

static const struct page_filter filters[] = {
    {"state", "state = :state", NULL},
    {"platform", "EXISTS (SELECT 1 FROM json_each(m.platforms) WHERE value = :platform)", NULL},
    {"machine", "m.name = :machine", NULL},
    {"q", "instr(lower(m.name), lower(:q))", NULL},
    {0},
};

const struct page_source machines_source = {
    .select = "SELECT m.seq, m.id, m.name, " MACHINE_STATE ", m.kind, m.version, m.workers,"
              " m.drained AS 'drained:flag', m.offline_since AS 'offline_since:time',"
              " (SELECT json_group_array(j.id)" MACHINE_JOBS " AS 'jobs:json',"
              " m.platforms AS 'platforms:json', m.offers -> 'corpus' AS 'corpora:json',"
              " m.runtimes AS 'runtimes:json', m.description AS 'description:json' FROM machines m",
    .seq = "m.seq",
    .filters = filters,
    .states = "idle busy drained offline retired imported",
};

json_t *machines_find(struct db *db, const char *id)
{
    return page_find(db, &machines_source, ":id IN (m.id, m.name) ORDER BY m.id <> :id, m.retired",
                     "machine", id);
}

json_t *machines_for_routing(struct db *db)
{
    return db_rows(db,
                   "SELECT m.id, m.name, m.own_name, m.kind, " MACHINE_STATE ","
                   " m.platforms AS 'platforms:json', m.offers AS 'offers:json', m.workers,"
                   " m.drained AS 'drained:flag', m.offline_since IS NOT NULL AS 'offline:flag',"
                   " m.offline_since, m.turn, (SELECT count(*)" MACHINE_JOBS " AS running,"
                   " (SELECT max(j.exclusive)" MACHINE_JOBS " AS 'exclusive:flag'"
                   " FROM machines m WHERE NOT m.retired AND m.kind <> 'imported' ORDER BY m.seq",
                   NULL);
}

json_t *machines_remote_runtimes(struct db *db, bool *hub_measures)
{
    *hub_measures =
        db_integer(db, "SELECT 1 FROM machines WHERE kind = 'hub' AND NOT retired", NULL);
    return db_values(
        db,
        "SELECT DISTINCT r.value AS 'runtime:json' FROM machines m, json_each(m.runtimes) r"
        " WHERE m.kind IN ('agent', 'slurm') AND NOT m.retired",
        NULL);
}

int64_t machines_intern(struct db *db, json_t *machine)
{
    int64_t seq = db_integer(db,
                             "SELECT seq FROM machines WHERE id = :id OR name = :name"
                             " OR (own_name = :name AND :id IS NULL AND NOT retired)"
                             " ORDER BY id IS :id DESC, name = :name DESC",
                             json_incref(machine));
    json_set_text(machine, "new_id", id_generate().text);
    if (!seq)
        seq = db_integer(
            db,
            "INSERT INTO machines (id, kind, name, own_name, version, workers, retired, platforms,"
            " offers, runtimes, description) VALUES (coalesce(:id, :new_id), 'imported', :name,"
            " :name, :version, coalesce(:workers, 0), coalesce(:retired, 0),"
            " coalesce(:platforms, '[]'), coalesce(:offers, '{}'), coalesce(:runtimes, '[]'),"
            " coalesce(:description, '{}')) RETURNING seq",
            json_incref(machine));
    json_decref(machine);
    return seq;
}

void machines_free_name(struct db *db, const char *name, const char *for_id)
{
    json_t *parameters = json_pack("{s:s, s:s}", "name", name, "id", for_id);
    db_run(db,
           "UPDATE machines SET name = name || '-' || id WHERE name = :name AND id <> :id"
           " AND retired",
           json_incref(parameters));
    json_t *rival =
        db_row(db, "SELECT id FROM machines WHERE name = :name AND id <> :id", parameters);
    if (rival)
        db_refuse(db, ERROR_CONFLICT,
                  "The name \"%s\" belongs to machine %s. Choose another, or rename or retire that "
                  "one first.",
                  name, json_get_text(rival, "id"));
    json_decref(rival);
}

void machines_update(struct db *db, const char *id, const json_t *changes)
{
    json_t *machine = machines_find(db, id);
    if (!machine)
        return;
    id = json_get_text(machine, "id");
    if (json_object_get(changes, "retired") && json_text_is(machine, "kind", "hub"))
        db_refuse(db, ERROR_CONFLICT,
                  "This is the hub's own machine. Drain it, or start the hub with --workers 0.");
    if (json_get_text(changes, "name"))
        machines_free_name(db, json_get_text(changes, "name"), id);
    if (json_get_flag(changes, "retired"))
        queue_take_back(db, id, NULL, NULL);

    json_t *parameters = json_copy((json_t *)changes);
    json_set_text(parameters, "id", id);
    db_with_now(parameters);
    db_run(
        db,
        "UPDATE machines SET name = coalesce(:name, name), drained = coalesce(:drained, drained),"
        " retired = coalesce(:retired, retired), key_digest = iif(:retired, NULL, key_digest),"
        " session_digest = iif(:retired, NULL, session_digest), offline_since ="
        " iif(:retired AND kind = 'agent', coalesce(offline_since, :now), offline_since)"
        " WHERE id = :id",
        parameters);
    db_announce(db, id);
    json_decref(machine);
}

#define FILTER(n)                                                                                  \
    {                                                                                              \
        filters[n].name, filters[n].condition, filters[n].candidates                               \
    }
static const struct page_filter_typed filters_typed[] = {
    FILTER(0), FILTER(1), FILTER(2), FILTER(3), {0},
};

/* All but the two long documents. */
#define SELECT_BRIEF                                                                               \
    "SELECT m.seq, m.id, m.name, " MACHINE_STATE ", m.kind, m.version, m.workers, m.drained,"      \
    " m.offline_since, m.platforms, m.offers, m.retired, m.turn, m.own_name, m.key_digest,"        \
    " m.session_digest, m.instance, (SELECT json_group_array(j.id)" MACHINE_JOBS " AS jobs,"       \
    " (SELECT max(j.exclusive)" MACHINE_JOBS " AS exclusive"

const struct page_source_typed machines_source_typed = {
    .type = &machine_type,
    .select = SELECT_BRIEF ", m.runtimes, m.description FROM machines m",
    .seq = "m.seq",
    .filters = filters_typed,
    .states = machine_state_names,
};

struct machine *machines_find_typed(struct db *db, const char *id)
{
    return page_find_typed(db, &machines_source_typed,
                           ":id IN (m.id, m.name) ORDER BY m.id <> :id, m.retired", "machine", id);
}

struct runtime_statuses machines_remote_runtimes_typed(struct db *db, bool *hub_measures)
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

int64_t machines_intern_typed(struct db *db, const struct machine *machine)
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
        PARAMS(PARAM("new_id", &new_id.text[0]), PARAM_FIELDS(&machine_type, machine)));
}
