/* Reads and writes rows as the records of an export. */
#pragma once

#include "model/export.h"
#include "store/store.h"

/* The next few records of a kind, after the row `seq`. It moves `seq` on. */
struct records archive_read_after(struct db *db, enum export_kind kind, int64_t *seq);

/* The last row of some tables, or 0. Rows that are added later come after these. */
struct archive_marks {
    int64_t job_seq;
    int64_t run_seq;
    int64_t alert_seq;
    int64_t schedule_seq;
};
struct archive_marks archive_read_marks(struct db *db);

/* The seq of the machine, schedule or job with that id, or 0. */
int64_t archive_find(struct db *db, enum export_kind kind, const char *id);
int64_t archive_find_machine_named(struct db *db, const char *name);
/* The id of the job that has the digest of an import, or NULL. */
const char *archive_find_import(struct db *db, const char *digest);
/* The id of the job that the baseline pins, or NULL. */
const char *archive_find_pinned_job(struct db *db, const char *baseline);
/* The ids of the series that have runs after that one. */
struct strings archive_series_after(struct db *db, int64_t run_seq);

/* Gives the runs of a job, which the caller has just stored in this order, what the store decided:
 * their ids and the names of their machines. */
void archive_identify_runs(struct db *db, int64_t job_seq, struct runs runs);

/* Adds any record but a schedule or a run, and gives its seq. A baseline, a change or an alert
 * gives 0 when it exists already or refers to something missing. A job loses an idempotency key
 * that another has. `other_seq` is NONE, a job's machine, or the run that a change's run must
 * follow. */
int64_t archive_insert(struct db *db, enum export_kind kind, const void *record, int64_t other_seq);
void archive_drain_machine(struct db *db, int64_t seq);
