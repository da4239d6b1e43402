#include "store/enrolment.h"

#include "store/alerts.h"
#include "store/db.h"
#include "store/machines.h"
#include "store/queue.h"

static bool differs(const json_t *known, const json_t *join_request, const char *member)
{
    return json_get_text(known, member) &&
           !json_text_is(join_request, member, json_get_text(known, member));
}

/* Two machines under one id would mix their histories, which is what a cloned disk leads to. */
static void check_identity(struct db *db, const json_t *known, const json_t *join_request)
{
    const char *name = json_get_text(known, "name");
    bool renamed = !json_text_is(known, "own_name", json_get_text(join_request, "name"));
    if (json_get_integer(known, "retired"))
        db_refuse(db, ERROR_CONFLICT,
                  "Machine %s is retired. To take it back: PATCH /machines/%s with "
                  "{\"retired\": false}.",
                  name, json_get_text(known, "id"));
    if (json_text_is(known, "kind", "slurm") && json_text_is(join_request, "kind", "slurm"))
        return;
    if (differs(known, join_request, "kind") || differs(known, join_request, "key_digest"))
        db_refuse(db, ERROR_CONFLICT,
                  "This machine-id belongs to %s. Delete machine-id in the state directory to join "
                  "as a new machine.",
                  name);
    /* A machine that rebooted looks like a copy until its lease ends, so that one may try again. */
    bool certain = renamed || json_get_flag(join_request, "rejoins");
    if (!json_get_integer(known, "offline") && differs(known, join_request, "session_digest") &&
        (certain || differs(known, join_request, "instance")))
        db_refuse(db, certain ? ERROR_CONFLICT : ERROR_BUSY,
                  "%s is online with this machine-id. If the state directory is a copy, delete "
                  "machine-id there; if that agent has just died, wait until it is offline.",
                  name);
}

/* A machine that was known only from imports is the one that now comes with its id or name. */
static void adopt_imported(struct db *db, const json_t *join_request)
{
    db_run(db,
           "UPDATE machines SET id = :id, kind = :kind, own_name = iif(id = :id, own_name, :name),"
           " offline_since = 0 WHERE seq = (SELECT seq FROM machines WHERE kind = 'imported'"
           "  AND NOT retired AND (id = :id OR name = :name) ORDER BY id = :id DESC)"
           " AND NOT EXISTS (SELECT 1 FROM machines WHERE kind <> 'imported'"
           "  AND (id = :id OR (kind = 'slurm' AND :kind = 'slurm' AND own_name = :name)))",
           json_incref((json_t *)join_request));
}

json_t *enrolment_join(struct db *db, const json_t *join_request)
{
    adopt_imported(db, join_request);
    json_t *known =
        db_row(db,
               "SELECT id, kind, name, own_name, key_digest, session_digest, instance, retired,"
               " offline_since IS NOT NULL AS offline FROM machines"
               " WHERE iif(:kind = 'slurm', kind = 'slurm' AND own_name = :name, id = :id)",
               json_incref((json_t *)join_request));
    if (known && !json_text_is(join_request, "kind", "hub"))
        check_identity(db, known, join_request);
    json_t *row = json_copy((json_t *)join_request);
    json_set_text(row, "own_name", json_get_text(join_request, "name"));
    if (known)
        json_copy_member(row, known, "id");
    if (known && json_text_is(known, "own_name", json_get_text(join_request, "name")))
        json_copy_member(row, known, "name");
    json_decref(known);

    machines_free_name(db, json_get_text(row, "name"), json_get_text(row, "id"));
    db_announce(db, json_get_text(row, "id"));
#define REPORTED                                                                                   \
    "(kind, name, own_name, version, platforms, workers, offers, runtimes, description,"           \
    " key_digest, session_digest, instance, retired, offline_since"
#define REPORT                                                                                     \
    "(:kind, :name, :own_name, :version, :platforms, :workers, :offers, :runtimes, :description,"  \
    " :key_digest, :session_digest, :instance, 0, NULL"
    return db_row(db,
                  "INSERT INTO machines " REPORTED ", id) VALUES " REPORT ", :id)"
                  " ON CONFLICT (id) DO UPDATE SET " REPORTED ") = " REPORT ") RETURNING id, name",
                  row);
}

void enrolment_of_hub(struct db *db, const json_t *join_request)
{
    /* Those that the hub was under another machine-id, and itself if it has no workers now. */
    json_t *former = db_rows(db,
                             "UPDATE machines SET retired = 1 WHERE kind = 'hub' AND NOT retired"
                             " AND (id <> :id OR NOT :workers) RETURNING id",
                             json_incref((json_t *)join_request));
    FOR_EACH_ITEM (machine, i, former)
        queue_take_back(db, json_get_text(machine, "id"), NULL, NULL);
    json_decref(former);
    if (json_get_integer(join_request, "workers"))
        json_decref(enrolment_join(db, join_request));
}

json_t *enrolment_find_session(struct db *db, const char *session_digest)
{
    json_t *machine = db_row(db,
                             "SELECT id, kind, offline_since IS NOT NULL AS 'offline:flag'"
                             " FROM machines WHERE session_digest = :id",
                             db_with_id(session_digest));
    if (!machine && !db_failed(db))
        error_at(&db->error, ERROR_CONFLICT, "Benchd-Session", "This session is over; join again.");
    return machine;
}

void enrolment_return(struct db *db, const char *machine_id, const json_t *holding)
{
    db_run(db, "UPDATE machines SET offline_since = NULL WHERE id = :id AND NOT retired",
           db_with_id(machine_id));
    queue_give_back(db, machine_id, holding);
    db_announce(db, machine_id);
}

/* Slurm says what has become of its nodes. NULL for one of those, and for a retired machine. */
static json_t *take_offline(struct db *db, const char *machine_id)
{
    json_t *parameters = db_with_id(machine_id);
    db_with_now(parameters);
    db_announce(db, machine_id);
    return db_row(db,
                  "UPDATE machines SET offline_since = coalesce(offline_since, :now)"
                  " WHERE id = :id AND kind = 'agent' AND NOT retired"
                  " RETURNING id, name, drained AS 'drained:flag'",
                  parameters);
}

void enrolment_leave(struct db *db, const char *machine_id, const json_t *holding)
{
    json_decref(take_offline(db, machine_id));
    db_run(db, "UPDATE machines SET session_digest = NULL WHERE id = :id", db_with_id(machine_id));
    queue_take_back(db, machine_id, holding, NULL);
}

void enrolment_lose(struct db *db, const char *machine_id)
{
    json_t *machine = take_offline(db, machine_id);
    if (machine && !json_get_flag(machine, "drained"))
        alerts_raise(db, "machine_lost",
                     json_pack("{s:s, s:s}", "machine_id", machine_id, "machine",
                               json_get_text(machine, "name")));
    if (machine)
        queue_take_back(db, machine_id, NULL, "its machine was lost");
    json_decref(machine);
}
