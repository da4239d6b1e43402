/* Specs that are submitted again and again. */
#pragma once

#include "base/random.h"
#include "store/page.h"

extern const struct page_source schedules_source;

/* `schedule` has "name", "timing", "spec" and "next_at", which is null to pause it. One from
 * an export also has its "id" and its past. */
struct id schedules_insert(struct db *db, const json_t *schedule);
void schedules_update(struct db *db, const char *id, const json_t *schedule);
json_t *schedules_find(struct db *db, const char *id);
/* The same members as were stored, with "id", "busy" (its last job has yet to end) and
 * "queued_since" (nor started). */
json_t *schedules_find_stored(struct db *db, const char *id);
void schedules_delete(struct db *db, const char *id);

/* {"id", "next_at"} of the one that is due first; NULL when all are paused. */
json_t *schedules_first_due(struct db *db);
/* Ends a turn. `refusal` (optional) says why its spec made no job, and raises an alert if new. */
void schedules_advance(struct db *db, const json_t *schedule, int64_t next_at, bool skipped,
                       const char *refusal);
/* [{"id", "timing", "next_at"}] */
json_t *schedules_active(struct db *db);
void schedules_move(struct db *db, const char *id, int64_t next_at);
