/* From the figures of two runs to a verdict, and an interval that agrees with it. */
#pragma once

#include "analysis/pairing.h"
#include "model/findings.h"
#include "model/metric.h"

/* What is known about a pair in one metric, before a verdict is drawn from it. */
struct evidence {
    const struct metric *metric;
    struct compared_run base;
    struct compared_run other;
    struct ratio ratio;
    double p_value;
    double smallest_p; /* that these numbers of samples could have given */
    double size_p;     /* from the gap's size against its interval, or NaN */
    /* Half the widths of intervals on a logarithmic scale, or NaN. The ratio has the larger. */
    double sample_margin;
    double history_margin;
    double history_p; /* NaN within one job, or without any history */
    bool provisional;
};

struct evidence evidence_gather(const struct run *base, const struct run *other,
                                const struct metric *metric);

/* With fewer other jobs in a series, a verdict between jobs is provisional. */
enum { MIN_JOBS_OF_A_HISTORY = 5 };

struct history_source {
    /* Sets the `values` and the `position` of a history: the metric's medians around the run's
     * time, one for each job. The jobs of the two runs are left out. */
    struct history (*read)(struct arena *arena, void *context, const struct run *run,
                           const struct run *counterpart, const struct metric *metric);
    void *context;
};

/* Samples of different jobs were not interleaved, so a rank test takes drift for a difference. This
 * adds how the two series move from job to job anyway. `drift` is a guess at that, for series that
 * have too little history. It does nothing for two runs of one job. */
void evidence_add_history(struct evidence *evidence, struct run_pair pair,
                          struct history_source source, struct variation drift);
/* That guess, from the gaps of many pairs. Chance moves them both ways alike, and a change seldom
 * does. Its freedom is 0 when they are too few to tell. */
struct variation drift_among(struct numbers gaps);

/* The p-value that is to be adjusted for `tests` that are read together. */
double evidence_p(const struct evidence *evidence, size_t tests);
struct contrast evidence_judge(const struct evidence *evidence, double adjusted_p, size_t tests);
/* The same, by Bonferroni's adjustment, which needs no other test's result. */
struct contrast evidence_judge_among(const struct evidence *evidence, size_t tests);

/* NaN for infinity, which is what dividing by a median of 0 gives. */
double finite_or_nan(double value);
/* Unknown unless both ends are finite. */
struct interval interval_of(struct ratio ratio);
