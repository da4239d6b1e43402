/* A series over time: its points, and the steps among them. */
#pragma once

#include "store/page.h"
#include "store/points.h"

/* The series with its "points" and "change_points". */
json_t *history_find(struct db *db, const char *series_id, const struct points_request *request);
/* A history_source's reader; the context is the database. */
json_t *history_around(void *db, const json_t *run, const json_t *counterpart, const char *metric);
/* Works out the steps in time and the blocks again, for each series id in a list. */
void history_refresh(struct db *db, const json_t *series_ids);
/* The ids of the series of a job's runs, or of one run. */
json_t *history_series_of(struct db *db, const char *job_or_run_id);
/* Refreshes the series of a job's new runs. */
void history_follow_job(struct db *db, const char *job_id);
