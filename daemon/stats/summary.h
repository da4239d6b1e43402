/* Figures of one set of samples. NaN stands for a figure that the samples cannot tell. */
#pragma once

#include "base/list.h"

/* With fewer, even the smallest and largest sample enclose the median less than 95% of the time. */
#define STATS_MIN_FOR_INTERVAL 6

/* For normal noise, the standard deviation over the median absolute deviation. */
#define STATS_DEVIATIONS_PER_MAD 1.4826

struct summary {
    double median;
    double ci_low; /* at least 95%, from order statistics: no shape of noise is assumed */
    double ci_high;
    double mean;
    double stddev;
    double min;
    double max;
    double p75; /* by nearest rank, once there is a sample beyond it */
    double p99;
    double p995;
    double p999;
};

/* The items from `from` up to `to`. They are not copied. */
static inline struct numbers numbers_slice(struct numbers list, size_t from, size_t to)
{
    return (struct numbers){.items = from < to ? list.items + from : NULL, .count = to - from};
}

struct summary stats_summarise(struct numbers samples);
/* Half the interval's width, over the median. */
double stats_margin_percent(struct summary summary);
double stats_median(struct numbers samples);
/* The positions of the samples that lie far from the rest. */
struct integers stats_outliers(struct arena *arena, struct numbers samples);
double *stats_dup_sorted(struct numbers samples);
/* It treats 0 as 1, because a figure such as memory growth can be 0. */
double stats_logarithm(double figure);
/* The chance of at most `heads` heads in `tosses` tosses of a fair coin. */
double stats_coin_tail(size_t tosses, size_t heads);
