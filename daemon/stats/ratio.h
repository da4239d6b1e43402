/* The ratio of two medians, with a 95% interval by the distribution-free method of Price and Bonett
 * (2002): each median's standard error comes from two order statistics, on a logarithmic scale. */
#pragma once

#include "stats/samples.h"

struct ratio {
    double value; /* other over base */
    double low;   /* NaN with too few samples */
    double high;
};

struct ratio stats_ratio(struct samples base, struct samples other);
/* [low, high], or null. */
json_t *stats_ratio_interval_to_json(struct ratio ratio);
