/* The shape of a speed over time: whether it fell, and whether it has settled. */
#include "stats/stats.h"

#include <math.h>

/* A busy or virtual machine shifts by less than this on its own. */
#define CLIFF_RATIO 0.7
/* SNIA's limits, as shares of the mean. */
#define STEADY_SPAN 0.2
#define STEADY_SLOPE 0.1

enum { MIN_BEFORE = 2, MIN_AFTER = 4, PARTS_AFTER = 4 };

static double mean_of(struct numbers values)
{
    double sum = 0;
    FOR_EACH (value, values)
        sum += *value;
    return sum / (double)values.count;
}

static double mean_of_part(struct numbers values, size_t part, size_t parts)
{
    return mean_of(
        numbers_slice(values, values.count * part / parts, values.count * (part + 1) / parts));
}

/* Where two levels, the higher one first, fit best. */
static size_t best_split(struct numbers rates)
{
    double mean = mean_of(rates);
    double surplus = 0;
    double best_fit = 0;
    size_t best = 0;
    for (size_t split = 1; split < rates.count; split++) {
        surplus += rates.items[split - 1] - mean;
        double fit = surplus / sqrt((double)split * (double)(rates.count - split));
        if (fit > best_fit) {
            best_fit = fit;
            best = split;
        }
    }
    return best;
}

struct change_point stats_find_fall(struct numbers rates)
{
    const struct change_point none = {0, NAN};
    size_t split = best_split(rates);
    struct numbers before = numbers_slice(rates, 0, split);
    struct numbers after = numbers_slice(rates, split, rates.count);
    /* A stall near the end looks like a fall, since the recovery was not seen. */
    if (before.count < MIN_BEFORE || after.count < MIN_AFTER || after.count < rates.count / 10)
        return none;
    double high = mean_of(before);
    double low = mean_of(after);
    double between = (high + low) / 2;
    bool fell = low <= CLIFF_RATIO * high && stats_median(after) <= CLIFF_RATIO * high &&
                mean_of_part(before, 0, 2) > between && mean_of_part(before, 1, 2) > between;
    for (size_t part = 0; part < PARTS_AFTER; part++)
        fell &= mean_of_part(after, part, PARTS_AFTER) < between;
    return fell ? (struct change_point){split, low / high} : none;
}

bool stats_is_steady(struct numbers rates)
{
    double mean = mean_of(rates);
    double middle = (double)(rates.count - 1) / 2;
    double least = INFINITY;
    double most = 0;
    double covariance = 0;
    double variance = 0;
    for (size_t i = 0; i < rates.count; i++) {
        least = fmin(least, rates.items[i]);
        most = fmax(most, rates.items[i]);
        covariance += ((double)i - middle) * rates.items[i];
        variance += ((double)i - middle) * ((double)i - middle);
    }
    double rise = covariance / variance * 2 * middle;
    return most - least <= STEADY_SPAN * mean && fabs(rise) <= STEADY_SLOPE * mean;
}
