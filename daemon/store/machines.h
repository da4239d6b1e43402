/* The machines that have run jobs, or may. */
#pragma once

#include "model/machine.h"
#include "model/series.h"
#include "store/store.h"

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

/* Gives the seq of the machine with that name. If there is none, it adds an imported one. */
int64_t machines_find_or_add(struct db *db, const char *name);
/* Stores and announces a machine that has joined. One whose `seq` is 0 is new, and gets a seq. */
void machines_save_report(struct db *db, struct machine *machine);
/* The same for its name, its two digests, and whether it is drained, retired or offline. */
void machines_save_status(struct db *db, const struct machine *machine);
/* Gives it the highest turn. */
void machines_take_turn(struct db *db, int64_t seq);

/* The state of the lab in a few figures, for monitoring. At most `max_listed` machines and series
 * get figures of their own. */
struct gauges gauges_read(struct db *db, int64_t max_listed);
