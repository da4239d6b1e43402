#include "stats/bootstrap.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

struct bootstrap bootstrap_median(struct numbers samples)
{
    struct bootstrap median = {.measured = stats_median(samples)};
    struct numbers drawn = {.items = xcalloc(samples.count, sizeof(double)),
                            .count = samples.count};
    uint64_t random = 0;
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++) {
        for (size_t j = 0; j < samples.count; j++)
            drawn.items[j] = samples.items[random_next(&random) % samples.count];
        median.resampled[i] = samples.count < STATS_MIN_FOR_INTERVAL ? NAN : stats_median(drawn);
    }
    free(drawn.items);
    return median;
}

struct bootstrap bootstrap_combine(double a, const struct bootstrap *x, double b,
                                   const struct bootstrap *y)
{
    struct bootstrap sum = {.measured = a * x->measured + b * y->measured};
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
        sum.resampled[i] = a * x->resampled[i] + b * y->resampled[i];
    return sum;
}

struct bootstrap bootstrap_divide(const struct bootstrap *x, const struct bootstrap *y)
{
    struct bootstrap quotient = {.measured = x->measured / y->measured};
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
        quotient.resampled[i] = x->resampled[i] / y->resampled[i];
    return quotient;
}

struct ratio bootstrap_interval(const struct bootstrap *x)
{
    enum { TAIL = BOOTSTRAP_RESAMPLES / 40 };
    struct numbers resampled = {.items = (double *)x->resampled, .count = BOOTSTRAP_RESAMPLES};
    FOR_EACH (value, resampled)
        if (isnan(*value))
            return (struct ratio){x->measured, NAN, NAN};
    double *sorted = stats_dup_sorted(resampled);
    struct ratio interval = {x->measured, sorted[TAIL], sorted[BOOTSTRAP_RESAMPLES - 1 - TAIL]};
    free(sorted);
    return interval;
}

bool bootstrap_is_clear(const struct bootstrap *x)
{
    struct ratio interval = bootstrap_interval(x);
    return interval.low > 0 || interval.high < 0;
}
