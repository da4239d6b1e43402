/* Counts of durations in fixed memory. A value is kept to within 1%, up to 78 hours. */
#pragma once

#include "base/value.h"

enum { HISTOGRAM_STEP_BITS = 6, HISTOGRAM_VALUE_BITS = 48 };

/* Starts zeroed. */
struct histogram {
    int64_t counts[(HISTOGRAM_VALUE_BITS - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS];
    int64_t total;
};

void histogram_add(struct histogram *histogram, int64_t value, int64_t count);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* By nearest rank. Between the median and 1, NaN until a value lies beyond it. */
double histogram_quantile(const struct histogram *histogram, double share);
/* A rising list of [value, count], as a sample carries it. */
struct value histogram_to_pairs(struct arena *arena, const struct histogram *histogram);
void histogram_add_pairs(struct histogram *histogram, struct value pairs);
