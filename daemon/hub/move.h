/* Puts jobs that have ended under another project, branch or commit, together with their history.
 */
#pragma once

#include "store/tables.h"

struct move {
    struct map filters; /* these two choose the jobs, as in a list */
    struct map meta;
    struct origin origin; /* a job keeps what is NULL here */
    /* Optional: keys of `meta` to take the value from. A job without the key keeps what it has. */
    const char *branch_from_meta;
    const char *commit_from_meta;
    bool dry_run;
};

/* A job on several machines counts once. */
struct move_report {
    bool dry_run;
    int64_t matched;
    int64_t jobs;
    int64_t runs;
    int64_t dropped_changes;
    int64_t dropped_alerts;
    struct strings notes;
};

/* Works in the caller's transaction, and fails that when it must refuse. */
struct move_report move_jobs(struct db *db, const struct move *move);
