/* The ratio of two medians, with a 95% interval by the distribution-free method of Price and Bonett
 * (2002): each median's standard error comes from two order statistics, on a logarithmic scale. */
#pragma once

#include "stats/samples.h"

#include <stdbool.h>

struct ratio {
    double value; /* other over base */
    double low;   /* NaN with too few samples */
    double high;
};

struct ratio stats_ratio(struct samples base, struct samples other);
/* Whether there is an interval and it leaves out 1. */
bool stats_ratio_is_clear(struct ratio ratio);

/* [low, high], or null. */
json_t *stats_ratio_interval_to_json(struct ratio ratio);

/* The z that a standard normal value exceeds with probability `tail`. */
double stats_normal_quantile(double tail);
