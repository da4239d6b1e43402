/* Keeps the change points of each series in step with its runs, and raises the alerts about them.
 * Each function works in the caller's transaction. */
#pragma once

#include "store/tables.h"

/* Searches around the points that a series has gained or lost. */
void changes_refresh(struct db *db, const struct series_span *span);
/* The steps of a series in one metric, the oldest first. The list's items are never NULL. */
struct changes changes_of_series(struct db *db, const struct series *series,
                                 const struct metric *metric);

/* Tells of the new change points in the series of a job, whose runs are from `time_ms`. Call it
 * once those series are refreshed. */
void changes_raise_alert(struct db *db, const char *job_id, int64_t time_ms);
