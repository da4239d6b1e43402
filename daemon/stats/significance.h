/* Whether two sets of samples differ by more than chance. */
#pragma once

#include "stats/summary.h"

/* The chance of a false verdict that we accept. */
#define STATS_ALPHA 0.05

/* The p-value of the two-sided Mann-Whitney test, or NaN when a side is empty. Up to 50 samples a
 * side it is exact, ties included. Beyond that it is the normal approximation, with corrections for
 * ties and continuity. */
double stats_rank_test(struct numbers a, struct numbers b);
/* The smallest p-value that so many samples can give. */
double stats_smallest_p(size_t a_count, size_t b_count);
/* Holm's adjustment for many tests, in place. A NaN does not count as a test, and stays. */
void stats_adjust_for_many(double *p_values, size_t count);
/* The later half's median over the earlier half's if they clearly differ, and otherwise NaN. */
double stats_drift(struct numbers samples);

/* A figure with its 95% interval. The ends are NaN when there are too few samples. */
struct ratio {
    double value;
    double low;
    double high;
};

/* The other's median over the base's. The interval is that of Price and Bonett (2002): each
 * median's standard error comes from two order statistics, on a logarithmic scale. */
struct ratio stats_ratio(struct numbers base, struct numbers other);

/* In Student's distribution, the chance of a value at least as far from 0 as `t`. The degrees of
 * freedom need not be whole. */
double stats_student_p(double t, double freedom);
/* The t for which that chance is `p`. */
double stats_student_critical(double p, double freedom);
