#include "stats/stats.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_FOR_OUTLIERS = 4 };

/* An outlier must pass both. The second decides alone when the other samples have no spread. */
#define OUTLIER_DEVIATIONS 5
#define OUTLIER_SHARE 0.25

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *stats_dup_sorted(struct numbers samples)
{
    double *sorted = xcalloc(samples.count, sizeof *sorted);
    for (size_t i = 0; i < samples.count; i++)
        sorted[i] = samples.items[i];
    qsort(sorted, samples.count, sizeof *sorted, ascending);
    return sorted;
}

static double middle_of(const double *sorted, size_t count)
{
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

double stats_median(struct numbers samples)
{
    double *sorted = stats_dup_sorted(samples);
    double median = middle_of(sorted, samples.count);
    free(sorted);
    return median;
}

double stats_coin_tail(size_t tosses, size_t heads)
{
    /* In logarithms, because 2^-tosses underflows past a thousand. */
    double log_chance = -(double)tosses * M_LN2;
    double tail = exp(log_chance);
    for (size_t k = 1; k <= heads; k++) {
        log_chance += log((double)(tosses - k + 1) / (double)k);
        tail += exp(log_chance);
    }
    return tail;
}

static double percentile(const double *sorted, size_t count, size_t per_mille)
{
    size_t rank = (count * per_mille + 999) / 1000;
    return rank < count ? sorted[rank - 1] : NAN;
}

struct summary stats_summarise(struct numbers samples)
{
    size_t count = samples.count;
    struct summary summary = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (!count)
        return summary;
    double *sorted = stats_dup_sorted(samples);
    summary.median = middle_of(sorted, count);
    summary.min = sorted[0];
    summary.max = sorted[count - 1];
    summary.p75 = percentile(sorted, count, 750);
    summary.p99 = percentile(sorted, count, 990);
    summary.p995 = percentile(sorted, count, 995);
    summary.p999 = percentile(sorted, count, 999);
    if (count >= STATS_MIN_FOR_INTERVAL) {
        /* The most samples that can be left out at each end while 95% stays covered. */
        size_t outside = 0;
        for (size_t too_many = count / 2; too_many - outside > 1;) {
            size_t middle = (outside + too_many) / 2;
            *(stats_coin_tail(count, middle) <= 0.025 ? &outside : &too_many) = middle;
        }
        summary.ci_low = sorted[outside];
        summary.ci_high = sorted[count - 1 - outside];
    }

    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += sorted[i];
    summary.mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (sorted[i] - summary.mean) * (sorted[i] - summary.mean);
    summary.stddev = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    free(sorted);
    return summary;
}

double stats_margin_percent(struct summary summary)
{
    return 100 * (summary.ci_high - summary.ci_low) / 2 / summary.median;
}

struct integers stats_outliers(struct arena *arena, struct numbers samples)
{
    struct integers positions = {0};
    double median = stats_median(samples);
    struct numbers distances = {.items = xcalloc(samples.count, sizeof(double))};
    FOR_EACH (sample, samples)
        distances.items[distances.count++] = fabs(*sample - median);
    double deviation = stats_median(distances) * STATS_DEVIATIONS_PER_MAD;
    double limit = fmax(OUTLIER_DEVIATIONS * deviation, OUTLIER_SHARE * median);
    for (size_t i = 0; i < samples.count; i++)
        if (samples.count >= MIN_FOR_OUTLIERS && distances.items[i] > limit)
            LIST_ADD(arena, &positions, (int64_t)i);
    free(distances.items);
    return positions;
}

double stats_logarithm(double figure)
{
    return figure > 0 ? log(figure) : 0;
}
