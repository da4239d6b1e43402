#include "analysis/shares.h"

#include "analysis/explain_plan.h"
#include "base/random.h"
#include "stats/samples.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

struct shares {
    const json_t *inquiry;
    json_t *positions;
    struct estimate *medians; /* of each run */
};

static void resample(struct estimate *medians, const json_t *run)
{
    struct samples samples = samples_from_json(json_object_get(run, "samples_ns"));
    size_t count = json_text_is(run, "state", "done") ? samples.count : 0;
    double *drawn = xcalloc(count, sizeof *drawn);
    uint64_t random = 0; /* the same for every run, so that all draw the same rounds */
    medians->values[0] = stats_median(samples.values, count);
    for (size_t i = 1; i <= SHARES_RESAMPLES; i++) {
        for (size_t j = 0; j < count; j++)
            drawn[j] = samples.values[random_next(&random) % count];
        medians->values[i] = count < STATS_MIN_FOR_INTERVAL ? NAN : stats_median(drawn, count);
    }
    free(drawn);
    free(samples.values);
}

struct shares *shares_create(const json_t *inquiry, const json_t *runs)
{
    struct shares *shares = xmalloc(sizeof *shares);
    *shares = (struct shares){inquiry, json_array(),
                              xcalloc(json_array_size(runs), sizeof(struct estimate))};
    FOR_EACH_ITEM (run, i, runs) {
        json_array_append_new(shares->positions, json_integer((json_int_t)i));
        resample(&shares->medians[i], run);
    }
    return shares;
}

void shares_destroy(struct shares *shares)
{
    json_decref(shares->positions);
    free(shares->medians);
    free(shares);
}

struct estimate estimate_combine(double a, const struct estimate *x, double b,
                                 const struct estimate *y)
{
    struct estimate result;
    for (size_t i = 0; i <= SHARES_RESAMPLES; i++)
        result.values[i] = a * x->values[i] + b * y->values[i];
    return result;
}

struct estimate estimate_divide(const struct estimate *x, const struct estimate *y)
{
    struct estimate result;
    for (size_t i = 0; i <= SHARES_RESAMPLES; i++)
        result.values[i] = x->values[i] / y->values[i];
    return result;
}

struct estimate shares_step(const struct shares *shares, uint32_t from, uint32_t to)
{
    const json_t *first = inquiry_run(shares->inquiry, shares->positions, from);
    const json_t *second = inquiry_run(shares->inquiry, shares->positions, to);
    if (!first || !second)
        return estimate_combine(NAN, shares->medians, NAN, shares->medians);
    return estimate_combine(-1, &shares->medians[json_integer_value(first)], 1,
                            &shares->medians[json_integer_value(second)]);
}

struct interval estimate_interval(const struct estimate *estimate)
{
    for (size_t i = 1; i <= SHARES_RESAMPLES; i++)
        if (isnan(estimate->values[i]))
            return (struct interval){NAN, NAN};
    double *sorted = stats_dup_sorted(
        (struct numbers){.items = (double *)estimate->values + 1, .count = SHARES_RESAMPLES});
    struct interval interval = {sorted[SHARES_RESAMPLES / 40],
                                sorted[SHARES_RESAMPLES - 1 - SHARES_RESAMPLES / 40]};
    free(sorted);
    return interval;
}

bool estimate_is_clear(const struct estimate *estimate)
{
    struct interval interval = estimate_interval(estimate);
    return interval.low > 0 || interval.high < 0;
}
