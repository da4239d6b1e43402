/* The machines that have run jobs, or may. */
#pragma once

#include "store/page.h"

struct machine; /* BRIDGE: include model/machine.h */
struct runtime_statuses;

extern const struct page_source_typed machines_source_typed;

/* By id or by name. Without such a machine the transaction fails, and the result is NULL. */
struct machine *machines_find_typed(struct db *db, const char *id);
/* Gives the seq of the machine with this one's id or name, and adds it if there is none. Only the
 * name is needed. A new one is of the kind "imported", and keeps what an export says of it. */
int64_t machines_intern_typed(struct db *db, const struct machine *machine);
/* The distinct runtimes of the other machines, and whether the hub has workers. */
struct runtime_statuses machines_remote_runtimes_typed(struct db *db, bool *hub_measures);

/* BRIDGE: the rest of this file, except the SQL at its end. */
extern const struct page_source machines_source;

/* By id or by name. */
json_t *machines_find(struct db *db, const char *id);
/* All but the retired and the imported, oldest first: {"id", "name", "own_name", "kind", "state",
 * "platforms", "offers", "workers", "drained", "offline", "offline_since", "turn", "running",
 * "exclusive"}. */
json_t *machines_for_routing(struct db *db);
/* The distinct descriptions of the other machines' runtimes, and whether the hub has workers. */
json_t *machines_remote_runtimes(struct db *db, bool *hub_measures);
/* `changes` may have "name", "drained" and "retired". */
void machines_update(struct db *db, const char *id, const json_t *changes);
/* Fails when another machine has the name, unless that is retired and can make way. */
void machines_free_name(struct db *db, const char *name, const char *for_id);
/* Takes `machine`, which has a "name" or is an export's record. Gives the seq of the one with its
 * id or name. A new one is of the kind "imported", and gets no jobs until it joins. */
int64_t machines_intern(struct db *db, json_t *machine);

/* For the files of store/: SQL about the machine `m`. */
#define MACHINE_JOBS                                                                               \
    " FROM jobs j INDEXED BY jobs_running WHERE j.state = 'running' AND j.machine_seq = m.seq)"
#define MACHINE_STATE                                                                              \
    "CASE WHEN m.retired THEN 'retired' WHEN m.kind = 'imported' THEN 'imported'"                  \
    " WHEN m.offline_since IS NOT NULL THEN 'offline' WHEN m.drained THEN 'drained'"               \
    " WHEN EXISTS (SELECT 1" MACHINE_JOBS " THEN 'busy' ELSE 'idle' END AS state"
