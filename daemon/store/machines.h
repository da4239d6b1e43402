/* The machines that have run jobs, or may. */
#pragma once

#include "store/page.h"

extern const struct page_source machines_source;

/* By id or by name. */
json_t *machines_find(struct db *db, const char *id);
/* All but the retired, oldest first: {"id", "name", "own_name", "kind", "state", "platforms",
 * "offers", "workers", "drained", "offline", "offline_since", "turn", "running", "exclusive"}. */
json_t *machines_for_routing(struct db *db);
/* The distinct descriptions of the other machines' runtimes, and whether the hub has workers. */
json_t *machines_remote_runtimes(struct db *db, bool *hub_measures);
/* `changes` may have "name", "drained" and "retired". */
void machines_update(struct db *db, const char *id, const json_t *changes);
/* Fails when another machine has the name, unless that is retired and can make way. */
void machines_free_name(struct db *db, const char *name, const char *for_id);
