/* Runs. They are written once, with the end of their job, and never changed. */
#pragma once

#include "model/run.h"
#include "model/series.h"
#include "store/store.h"

extern const struct page_source runs_source;

/* Where a new run belongs. The run's own ids, machine and platform are ignored. */
struct run_place {
    int64_t job_seq;
    int64_t machine_seq;
    int64_t position; /* within the job */
    const char *platform;
    const char *series_key;
    const char *id;        /* optional: from an export */
    const char *series_id; /* optional: from an export, for a series that is new */
    struct map document;   /* optional: from an export, to be stored as it is in place of the run */
};

/* Creates the run's series if need be. */
void runs_insert(struct db *db, const struct run_place *place, const struct run *run);
/* Fails the transaction when there is none. */
struct run *runs_find(struct db *db, const char *id);
/* In case order; for a parent, child by child. Runs with equal conditions share one map. */
struct runs runs_of_job(struct db *db, const char *job_id);
/* A series goes with its last run. */
void runs_delete(struct db *db, const char *id);
/* Deletes the job, its children and all their runs. */
void runs_delete_with_job(struct db *db, const char *job_id);

/* Jobs pinned under a name, to compare later ones with. */
extern const struct page_source baselines_source;

/* Moves the name if it is taken. */
void baselines_pin(struct db *db, const char *name, const char *job_id);
struct baseline *baselines_find(struct db *db, const char *name);
void baselines_delete(struct db *db, const char *name);
/* The name of a baseline that has that job or that run in it, or NULL. */
const char *baselines_holding(struct db *db, const char *job_or_run_id);

/* The runs that one side of a comparison stands for. */
enum selection_kind { SELECT_RUN, SELECT_JOB, SELECT_MACHINE, SELECT_PLATFORM, SELECT_BASELINE };

extern const char *const selection_kind_names[];

/* A machine or a platform gives the latest usable run of each case on each machine. Fails the
 * transaction when there is nothing of that name. */
struct runs selection_runs(struct db *db, enum selection_kind kind, const char *name);
