/* Keeps the history of each series in step with its runs: its change points and its blocks. Each
 * function works in the caller's transaction, and fails that when it must refuse. */
#pragma once

#include "store/tables.h"

/* Call this after storing runs, with where they are in their series. */
void history_refresh(struct db *db, struct series_spans spans);

/* Past `max_points`, which is at least 4, the points are thinned. A range without a metric
 * stands for the main metric of the latest run. */
struct series_history *history_read(struct db *db, struct point_range range, int64_t max_points);
/* The reader of a history_source, with the transaction as its context. A branch is judged by the
 * noise of its main line, since its own jobs are few, and differ on purpose. */
struct history history_around(struct arena *arena, void *db, const struct run *run,
                              const struct run *counterpart, const struct metric *metric);

/* A baseline protects its job and its runs from deletion. */
struct baseline *history_pin_baseline(struct db *db, const char *project, const char *name,
                                      const char *job_id);
void history_delete_job(struct db *db, const char *id);
/* All of them, or none. */
void history_delete_runs(struct db *db, struct strings ids);
