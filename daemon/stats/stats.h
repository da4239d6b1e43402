/* Statistics of samples. NaN stands for a figure that the samples cannot tell. */
#pragma once

#include "base/value.h"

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

/* The chance of a false verdict that we accept. */
#define STATS_ALPHA 0.05

/* The p-value of the two-sided Mann-Whitney test, or NaN when a side is empty. Up to 50 samples a
 * side it is exact, ties included. Beyond that it is the normal approximation, with corrections for
 * ties and continuity. */
double stats_rank_test(struct numbers a, struct numbers b);
/* Wilcoxon's signed-rank statistic in standard deviations: how clearly the differences of pairs lie
 * above 0. Those that are 0 do not count. */
double stats_signed_rank_score(struct numbers differences);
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

/* The median with its 95% interval. With too few samples for order statistics it assumes normal
 * noise, and is no narrower than the samples' range. One sample has no interval. */
struct ratio stats_median_interval(struct numbers samples);

/* The distance from 0 that a standard normal value exceeds with the chance `p`. */
double stats_normal_critical(double p);
/* In Student's distribution, the chance of a value at least as far from 0 as `t`. The degrees of
 * freedom need not be whole. */
double stats_student_p(double t, double freedom);
/* The t for which that chance is `p`. */
double stats_student_critical(double p, double freedom);

#define BOOTSTRAP_RESAMPLES 1000

/* A sum or quotient of medians as it was measured, and then in each resample. Every set of samples
 * is resampled with the same random positions. Samples that were taken in one round thus stay
 * together, and drift that they share stays out of the intervals. */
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

struct change_point {
    size_t index; /* of the first value after the step */
    double ratio; /* the median after over the median before */
};
DEFINE_LIST(change_points, struct change_point);

/* The steps in a history of positive values. The earliest comes first. */
struct change_points stats_find_steps(struct arena *arena, struct numbers history);

/* Where a speed fell by 30% or more and stayed down. The ratio is of means, and NaN without a fall.
 */
struct change_point stats_find_fall(struct numbers rates);
/* SNIA's rule: they span at most 20% of their mean, and their fitted line at most 10%. */
bool stats_is_steady(struct numbers rates);

/* A series around one of two runs that are being compared. All its values are positive. */
struct history {
    struct numbers values; /* of the other jobs, the oldest first */
    size_t position;       /* how many of them came before the run */
    double own;
    double counterpart;
    bool counterpart_is_later;
};

/* Consecutive jobs that lie far from the rest. */
struct excursion {
    double size;
    double share; /* the chance that a job is on it */
};
DEFINE_LIST(excursions, struct excursion);

/* How much the logarithm varies from one job to another, apart from lasting steps. */
struct variation {
    double deviation;
    double freedom; /* 0 when the history is too short to tell */
    struct excursions excursions;
};

struct variation stats_variation(struct arena *arena, const struct history *history);

/* Few machines vary by more than this from job to job. */
#define STATS_GENEROUS_DEVIATION 0.035

struct gap_test {
    double p_value;
    double margin; /* 95% of the gaps between equal jobs are smaller */
};

/* Tests the gap between the logarithms of two jobs against the variation of their series. */
struct gap_test stats_test_gap(const struct variation pair[2], double gap);

enum { HISTOGRAM_STEP_BITS = 6, HISTOGRAM_VALUE_BITS = 48 };

/* Counts of durations, each kept to within 1%, up to 78 hours. It starts zeroed. */
struct histogram {
    int64_t counts[(HISTOGRAM_VALUE_BITS - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS];
    int64_t total;
};

void histogram_add(struct histogram *histogram, int64_t value, int64_t count);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* By nearest rank. Between the median and 1, NaN until a value lies beyond it. */
double histogram_quantile(const struct histogram *histogram, double share);
double histogram_mean(const struct histogram *histogram);
/* A rising list of [value, count], as a sample carries it. */
struct value histogram_to_pairs(struct arena *arena, const struct histogram *histogram);
void histogram_add_pairs(struct histogram *histogram, struct value pairs);
