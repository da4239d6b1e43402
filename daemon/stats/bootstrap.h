/* Intervals for sums and quotients of medians, by resampling.
 *
 * Every set of samples is resampled with the same random positions. Samples that were taken in one
 * round thus stay together, and drift that they share stays out of the intervals. */
#pragma once

#include "stats/significance.h"

#define BOOTSTRAP_RESAMPLES 1000

/* A quantity as it was measured, and then in each resample. What is not known is NaN. */
struct bootstrap {
    double measured;
    double resampled[BOOTSTRAP_RESAMPLES];
};

struct bootstrap bootstrap_median(struct numbers samples);
/* a * x + b * y */
struct bootstrap bootstrap_combine(double a, const struct bootstrap *x, double b,
                                   const struct bootstrap *y);
struct bootstrap bootstrap_divide(const struct bootstrap *x, const struct bootstrap *y);
struct ratio bootstrap_interval(const struct bootstrap *x);
/* Whether that interval leaves out 0. */
bool bootstrap_is_clear(const struct bootstrap *x);
