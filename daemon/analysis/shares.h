/* How the gap between the two ends of an inquiry divides among its settings.
 *
 * Costs add up, so effects are differences in time rather than ratios. Intervals come from
 * resampling whole rounds of samples, which keeps drift common to all mixes out of them. */
#pragma once

#include "base/json.h"
#include "model/record.h"

#define SHARES_RESAMPLES 1000

/* A quantity as measured, at [0], and in each resample. NaN where a run that it needs is not done.
 */
struct estimate {
    double values[1 + SHARES_RESAMPLES];
};

struct shares;

struct shares *shares_create(const json_t *inquiry, const json_t *runs);
void shares_destroy(struct shares *shares);

/* The time of mix `to` less that of mix `from`. */
struct estimate shares_step(const struct shares *shares, uint32_t from, uint32_t to);
/* a * x + b * y */
struct estimate estimate_combine(double a, const struct estimate *x, double b,
                                 const struct estimate *y);
struct estimate estimate_divide(const struct estimate *x, const struct estimate *y);
/* 95%; NaN with too few samples. */
struct interval estimate_interval(const struct estimate *estimate);
bool estimate_is_clear(const struct estimate *estimate);
