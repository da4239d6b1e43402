/* The queries that make the history smaller. hub/pruning.h decides what goes. */
#pragma once

#include "model/series.h"
#include "store/store.h"

/* The ids of the oldest runs that still have their samples, started before that time and are in no
 * baseline. */
struct strings pruning_find_old_runs(struct db *db, int64_t before_ms, int64_t limit);
/* Stores the run without its samples. Of `run`, only the warnings and `dropped` are written, so
 * that what another release put in its document stays. */
void pruning_save_summary(struct db *db, const struct run *run);

struct listed_job {
    const char *id;
    const char *title;
    int64_t finished_at;
    const char *parent;
    int64_t runs; /* with those of its children */
    bool is_baseline;
};
DEFINE_LIST(listed_jobs, struct listed_job);
extern const struct record_type listed_job_type;

/* A page of the list of jobs, as listed jobs. */
struct page pruning_read_jobs(struct db *db, const struct page_request *request);
/* Deletes the jobs with their children and their runs. Gives the series that lost points. */
struct series_spans pruning_delete_jobs(struct db *db, struct strings ids);
