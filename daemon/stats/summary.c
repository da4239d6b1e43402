#include "stats/summary.h"

#include "base/json.h"
#include "stats/samples.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *stats_dup_sorted(const double *samples, size_t count)
{
    double *sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = samples[i];
    qsort(sorted, count, sizeof *sorted, ascending);
    return sorted;
}

static double middle_of(const double *sorted, size_t count)
{
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

double stats_median(const double *samples, size_t count)
{
    double *sorted = stats_dup_sorted(samples, count);
    double median = middle_of(sorted, count);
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

/* How many samples at each end lie outside the narrowest interval that still covers 95%. */
static size_t samples_outside_interval(size_t count)
{
    size_t low = 0;
    size_t high = count / 2;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(stats_coin_tail(count, middle) <= 0.025 ? &low : &high) = middle;
    }
    return low;
}

static double percentile(const double *sorted, size_t count, size_t per_mille)
{
    size_t rank = (count * per_mille + 999) / 1000;
    return rank < count ? sorted[rank - 1] : NAN;
}

struct summary stats_summarise(const double *samples, size_t count)
{
    struct summary summary = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (!count)
        return summary;
    double *sorted = stats_dup_sorted(samples, count);
    summary.median = middle_of(sorted, count);
    summary.min = sorted[0];
    summary.max = sorted[count - 1];
    summary.p75 = percentile(sorted, count, 750);
    summary.p99 = percentile(sorted, count, 990);
    summary.p995 = percentile(sorted, count, 995);
    summary.p999 = percentile(sorted, count, 999);
    if (count >= STATS_MIN_FOR_INTERVAL) {
        size_t outside = samples_outside_interval(count);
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
    if (count > 1)
        summary.stddev = sqrt(squares / (double)(count - 1));
    free(sorted);
    return summary;
}

double stats_margin_percent(struct summary summary)
{
    return 100 * (summary.ci_high - summary.ci_low) / 2 / summary.median;
}

json_t *stats_summary_to_json(struct summary summary)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"median", summary.median}, {"ci_low", summary.ci_low}, {"ci_high", summary.ci_high},
        {"mean", summary.mean},     {"stddev", summary.stddev}, {"min", summary.min},
        {"max", summary.max},       {"p75", summary.p75},       {"p99", summary.p99},
        {"p995", summary.p995},     {"p999", summary.p999},
    };
    json_t *time = json_object();
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_set_figure(time, figures[i].name, round(figures[i].value * 1e6) / 1e6);
    return time;
}

double stats_median_of_json(const json_t *numbers)
{
    struct samples samples = samples_from_json(numbers);
    double median = stats_median(samples.values, samples.count);
    free(samples.values);
    return median;
}

double stats_logarithm(double figure)
{
    return figure > 0 ? log(figure) : 0;
}
