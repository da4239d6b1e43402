/* What a job's runs say, beyond their own figures. */
#pragma once

#include "analysis/matrix.h"
#include "analysis/ranking.h"
#include "model/job.h"

/* For the end of a job. Judges the claims in place, and for a job with an inquiry also sets the
 * explanation and the gap. The runs are in the order of the job's cases. */
void findings_judge(struct arena *arena, struct findings *findings, struct runs runs);

/* A job as clients see it. The rankings and the matrix are not stored. */
struct job_view {
    struct job job;
    struct runs runs; /* none until the job has ended */
    struct rankings ranking;
    struct matrix *matrix; /* for a parent that has ended */
};

extern const struct record_type job_view_type;

/* The job must have its parts. */
struct job_view *job_view_create(struct arena *arena, const struct job *job, struct runs runs,
                                 struct history_source history);
