/* Figures of one set of samples. NaN stands for a figure that the samples cannot tell. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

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

struct summary stats_summarise(const double *samples, size_t count);
/* Half the interval's width, over the median. */
double stats_margin_percent(struct summary summary);
/* As a run's "time_ns". */
json_t *stats_summary_to_json(struct summary summary);
double stats_median_of_json(const json_t *numbers);
/* 0, which a figure such as memory growth can be, counts as 1. */
double stats_logarithm(double figure);
double stats_median(const double *samples, size_t count);
double *stats_dup_sorted(const double *samples, size_t count);
/* The chance of at most `heads` heads in `tosses` tosses of a fair coin. */
double stats_coin_tail(size_t tosses, size_t heads);
