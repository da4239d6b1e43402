/* The two-sided Mann-Whitney test. Up to 50 samples a side it is exact, ties included: twice the
 * smaller tail of the permutation distribution. Beyond, it is the normal approximation with
 * corrections for ties and continuity. */
#pragma once

#include "stats/samples.h"

/* The chance of a false verdict that we accept. */
#define STATS_ALPHA 0.05

/* NaN when a side is empty. */
double stats_rank_test(struct samples a, struct samples b);
/* The smallest p-value that so many samples can give. */
double stats_smallest_p(size_t a_count, size_t b_count);
/* Holm's adjustment for many tests, in place. NaNs are no tests, and stay. */
void stats_adjust_for_many(double *p_values, size_t count);
