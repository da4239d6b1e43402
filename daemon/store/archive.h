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

/* These two give the new seq. A job's `machine_seq` may be NONE, and an idempotency key that
 * another job has is left out. */
int64_t archive_insert_machine(struct db *db, const struct exported_machine *machine);
int64_t archive_insert_job(struct db *db, const struct exported_job *job, int64_t machine_seq);
void archive_drain_machine(struct db *db, int64_t seq);
/* These three say whether they added a row. They add none that exists already, or that refers to
 * something missing. A change's run must come after `run_seq`. */
bool archive_insert_baseline(struct db *db, const struct exported_baseline *baseline);
bool archive_insert_change(struct db *db, const struct exported_change *change, int64_t run_seq);
bool archive_insert_alert(struct db *db, const struct exported_alert *alert);
/* Names what has changed to the listener of the store. */
void archive_announce(struct db *db, const char *id);
