/* Figures of one set of samples. NaN stands for a figure that the samples cannot tell. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* With fewer, even the smallest and largest sample enclose the median less than 95% of the time. */
#define STATS_FEWEST_FOR_INTERVAL 6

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

struct summary stats_summarise(const double *samples, size_t count);
double stats_median(const double *samples, size_t count);
double *stats_dup_sorted(const double *samples, size_t count);
/* The chance of at most `heads` heads in `tosses` tosses of a fair coin. */
double stats_coin_tail(size_t tosses, size_t heads);
