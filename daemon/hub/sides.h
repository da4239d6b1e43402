/* Reads the runs that the sides of a comparison stand for, and compares them. Each function works
 * in the caller's transaction. */
#pragma once

#include "analysis/comparison.h"
#include "model/job.h"
#include "store/tables.h"

struct comparison_request {
    struct selector base;
    struct selector other;
    struct pairing_rule rule;
    struct metric_choice metrics;
    const struct gate_rule *gate; /* optional */
};

/* One side by itself. */
struct runs sides_read(struct db *db, struct selector selector);
/* A side without a project takes that of the other, where that is a run or a job. */
struct comparison *sides_compare(struct db *db, struct comparison_request request);
/* Those of a job's cases, in order. A bisection has none to compare. */
struct strings sides_revisions(struct arena *arena, const struct plan *plan);
/* Each further revision of a job against the first. NULL unless it has several, and also for a job
 * that has not ended, unless there is a gate. */
struct comparison *sides_compare_revisions(struct db *db, struct comparison_request request,
                                           const struct job *job, struct runs runs);
/* As sides_compare(), with a job and its runs as the other side. A base that does not exist is a
 * note and no failure, since the job is stored by then, and may be the first of its project. */
struct comparison *sides_compare_job(struct db *db, struct comparison_request request,
                                     const struct job *job, struct runs runs);
