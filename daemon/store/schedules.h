/* The table of schedules. */
#pragma once

#include "model/schedule.h"
#include "store/page.h"

extern const struct page_source schedules_source;

/* Without such a schedule the transaction fails, and the result is NULL. */
struct schedule *schedules_find(struct db *db, const char *id);
/* Those that are not paused, in the order in which they are due. */
struct schedules schedules_first_due(struct db *db, int64_t limit);
int64_t schedules_count(struct db *db);
/* Adds the schedule, or replaces the one with its id. */
void schedules_save(struct db *db, const struct schedule *schedule);
void schedules_delete(struct db *db, const char *id);
