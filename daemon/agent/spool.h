/* Results that the hub has yet to acknowledge. Each is a file, so that it outlasts the agent; a
 * full disk leaves it in memory alone. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct spool;

/* Takes up what an earlier process left. */
struct spool *spool_open(const char *state_dir, struct error *error);
void spool_close(struct spool *spool);

/* `result` is as the pool makes it, and must not change afterwards. */
void spool_add(struct spool *spool, json_t *result);
/* NULL when it is empty. */
json_t *spool_dup_first(struct spool *spool);
void spool_remove(struct spool *spool, const json_t *result);
/* Keeps the file for a person to look at, and puts a report of the failure in its place. */
void spool_set_aside(struct spool *spool, const json_t *result, const char *failure);
/* Appends its jobs to a list from slots_dup_holding(). */
void spool_add_holding(struct spool *spool, json_t *holding);
