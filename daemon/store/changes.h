/* The change points in time that have been found, across all series. */
#pragma once

#include "model/change.h"
#include "store/page.h"

extern const struct page_source changes_source;

struct change *changes_find(struct db *db, const char *id);
/* Those from `since` on, the oldest first. */
struct changes changes_of_series(struct db *db, const char *series_id, int64_t since);
/* Those of other series, on the machines of two runs and in the time between them. */
struct changes changes_between_runs(struct db *db, const char *first_run_id,
                                    const char *second_run_id);
/* Adds a change without an id. One with an id replaces the stored one, and keeps its state. */
void changes_save(struct db *db, const char *series_id, const struct change *change);
void changes_delete(struct db *db, const char *id);
void changes_acknowledge(struct db *db, const char *id);
