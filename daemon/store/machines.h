/* The machines that have run jobs, or may. */
#pragma once

#include "model/machine.h"
#include "store/page.h"

extern const struct page_source machines_source;

/* By id or by name. Without such a machine the transaction fails, and the result is NULL. */
struct machine *machines_find(struct db *db, const char *id);
/* Only its ids, name, kind and `offline_since`; or NULL. */
struct machine *machines_find_by_session(struct db *db, const char *session_digest);

/* These three lists are oldest first, and leave out `runtimes` and `description`. The first has all
 * but the retired and the imported, and the second the Slurm nodes that are drained or retired. */
struct machines machines_of_lab(struct db *db);
struct machines machines_excluded_nodes(struct db *db);
/* Those with that id, or with that as their name or their own name. */
struct machines machines_called(struct db *db, const char *id, const char *name);
/* The distinct runtimes of the other machines, and whether the hub has workers. */
struct runtime_statuses machines_remote_runtimes(struct db *db, bool *hub_measures);

/* Gives the seq of the machine with this one's id or name, and adds it if there is none. Only the
 * name is needed. A new one is of the kind "imported", and keeps what an export says of it. */
int64_t machines_intern(struct db *db, const struct machine *machine);
/* Stores and announces a machine that has joined. One whose `seq` is 0 is new, and gets a seq. */
void machines_save_report(struct db *db, struct machine *machine);
/* The same for its name, its two digests, and whether it is drained, retired or offline. */
void machines_save_status(struct db *db, const struct machine *machine);
/* Gives it the highest turn. */
void machines_take_turn(struct db *db, int64_t seq);

/* For the files of store/: SQL about the machine `m`. */
#define MACHINE_JOBS                                                                               \
    " FROM jobs j INDEXED BY jobs_running WHERE j.state = 'running' AND j.machine_seq = m.seq)"
#define MACHINE_STATE                                                                              \
    "CASE WHEN m.retired THEN 'retired' WHEN m.kind = 'imported' THEN 'imported'"                  \
    " WHEN m.offline_since IS NOT NULL THEN 'offline' WHEN m.drained THEN 'drained'"               \
    " WHEN EXISTS (SELECT 1" MACHINE_JOBS " THEN 'busy' ELSE 'idle' END AS state"
