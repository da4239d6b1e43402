/* Keeps the history small: drops the samples of old runs, and deletes the jobs that match. */
#pragma once

#include "os/os.h"
#include "store/pruning.h"

struct sample_expiry {
    struct store *store;
    int64_t keep_ns;
};

/* Its context is a sample_expiry. */
ticker_step sample_expiry_step;

struct deletion {
    struct map filters; /* as for the list of jobs */
    struct map meta;
    int64_t before_ms;
    bool dry_run; /* then a reading transaction will do */
};

struct deletion_report {
    bool dry_run;
    int64_t matched;
    int64_t jobs;
    int64_t runs;
    struct listed_jobs newest;
    struct strings notes;
};

/* Leaves the jobs that could not be deleted singly, and says so. */
struct deletion_report delete_matching_jobs(struct db *db, const struct deletion *deletion);
