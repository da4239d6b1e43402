/* What a job's runs say, beyond their own figures. */
#pragma once

#include "analysis/matrix.h"
#include "analysis/rates.h"
#include "analysis/totals.h"
#include "model/job.h"

struct place {
    const char *run_id;
    int64_t position; /* among the job's runs */
    double cost;      /* less is better; infinite for a run without a result */
    int64_t rank;     /* NONE for a run that is not done */
    /* Against the best run. Both are NULL for that run, and for a run without a rank. */
    struct contrast *contrast;
    struct causes *causes;
};
DEFINE_LIST(places, struct place);

/* A job's runs against the best of those that did the same work. */
struct ranking {
    const char *work;
    const char *machine;
    const struct metric *judged;
    const char *metric;
    struct places rows; /* from the best to the worst, and then the runs that are not done */
    struct strings tradeoffs;
    const char *answer;
};
DEFINE_LIST(rankings, struct ranking);

/* One ranking for each work and metric, in the order of the cases. */
struct rankings rankings_of(struct arena *arena, struct runs runs, struct metric_choice metrics);

/* Sets the claim's verdict and what was measured. */
void claim_judge(struct arena *arena, struct claim *claim, struct runs runs);

/* The same, if one of its runs was deleted. `runs` has an empty one in the place of each such. */
void claim_follow_deletion(struct arena *arena, struct claim *claim, struct runs runs);

/* For the end of a job. Judges the claims in place, and for a job with an inquiry also sets the
 * explanation and the gap. The runs are in the order of the job's cases. */
void findings_judge(struct arena *arena, struct findings *findings, struct runs runs);

/* A job as clients see it. Only the job and its runs are stored. */
struct job_view {
    struct job job;
    const char *answer;
    struct runs runs; /* none until the job has ended */
    struct rankings ranking;
    struct matrix *matrix; /* for a parent */
    struct totals totals;  /* for one with `together` */
    struct rate_findings *rates;
    struct grown_functions functions; /* those of the explanation */
    struct comparison *comparison;    /* on request, or of its revisions */
};

extern const struct record_type job_view_type;

/* The job must have its parts. The matrix is in the first of the metrics. */
struct job_view *job_view_create(struct arena *arena, const struct job *job, struct runs runs,
                                 struct metric_choice metrics, struct history_source history);
/* That does this for a parent that has ended. Before then, `runs` are those of its parts so far. */
void job_view_add_matrix(struct arena *arena, struct job_view *view, struct runs runs,
                         struct metric_choice metrics, struct history_source history);
