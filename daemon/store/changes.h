/* The steps in time that have been found, across all series. */
#pragma once

#include "store/page.h"

extern const struct page_source changes_source;

/* Makes `steps` those of the series from `since` on. Each has run_id, happened_at, ratio and
 * conditions, and takes over a stored step in the same direction between `earliest` and `latest`.
 */
void changes_replace(struct db *db, const char *series_id, int64_t since, const json_t *steps);
json_t *changes_find(struct db *db, const char *id);
/* Oldest first. */
json_t *changes_of_series(struct db *db, const char *series_id);
/* Those of other series, on the machines of two runs and in the time between them. */
json_t *changes_between_runs(struct db *db, const char *first_run_id, const char *second_run_id);
void changes_acknowledge(struct db *db, const char *id);
