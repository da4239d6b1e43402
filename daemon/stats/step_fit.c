/* The levels of a history, and the noise around them. */
#include "stats/step_fit.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

/* For normal noise, the deviation over the geometric mean of the jumps between neighbours. */
#define DEVIATIONS_PER_JUMP 1.335
#define NOISE_CHANGE_DEVIATIONS 5.4

struct numbers fit_logarithms(struct arena *arena, struct numbers history)
{
    bool positive = true;
    double unit = INFINITY;
    FOR_EACH (value, history) {
        positive = positive && *value > 0;
        if (*value != 0)
            unit = fmin(unit, fabs(*value));
    }
    struct numbers values = {.items = ARENA_NEW(arena, double, history.count)};
    FOR_EACH (value, history)
        values.items[values.count++] =
            positive ? log(*value) : asinh(fmax(-1e100, fmin(*value / unit, 1e100)));
    return values;
}

static double filtered(struct numbers values, size_t i)
{
    size_t first =
        (size_t)clamp((int64_t)i - FILTER_WINDOW / 2, 0, (int64_t)values.count - FILTER_WINDOW);
    double sorted[FILTER_WINDOW];
    for (size_t count = 0; count < FILTER_WINDOW; count++) {
        size_t place = count;
        for (; place && sorted[place - 1] > values.items[first + count]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values.items[first + count];
    }
    return sorted[FILTER_WINDOW / 2];
}

void fit_sum_up(struct fit *fit)
{
    const double *values = fit->values.items;
    fit->sums = ARENA_NEW(fit->arena, double, fit->values.count + 1);
    fit->jump_sums = ARENA_NEW(fit->arena, double, fit->values.count + 1);
    for (size_t i = 0; i < fit->values.count; i++) {
        double jump = fabs(values[i] - values[i ? i - 1 : 1]);
        fit->sums[i + 1] = fit->sums[i] + filtered(fit->values, i);
        fit->jump_sums[i + 1] = fit->jump_sums[i] + log(fmax(jump, MIN_NOISE / 2));
    }
}

double fit_noise(const struct fit *fit, size_t from, size_t to)
{
    if (to - from < MIN_FOR_NOISE) {
        from = to > MIN_FOR_NOISE ? to - MIN_FOR_NOISE : 0;
        to = shorter(from + MIN_FOR_NOISE, fit->values.count);
    }
    return DEVIATIONS_PER_JUMP * exp(mean_of(fit->jump_sums, from, to));
}

struct split fit_best_split(const double *sums, size_t from, size_t to, size_t first, size_t last)
{
    struct split best = {0};
    for (size_t at = first; at <= last; at++) {
        double gap = mean_of(sums, at, to) - mean_of(sums, from, at);
        double square = gap * gap * (double)(at - from) * (double)(to - at);
        if (square > best.strength)
            best = (struct split){at, square};
    }
    return (struct split){best.at, sqrt(best.strength / (double)(to - from))};
}

/* Where the noise of a stretch clearly changes, or 0. */
static size_t find_noise_change(const struct fit *fit, size_t from, size_t to)
{
    if (to - from < 2 * (size_t)MIN_FOR_NOISE)
        return 0;
    /* The logarithm of a jump has a deviation of about 1, whatever the noise is. */
    struct split split =
        fit_best_split(fit->jump_sums, from, to, from + MIN_FOR_NOISE, to - MIN_FOR_NOISE);
    return split.strength > NOISE_CHANGE_DEVIATIONS ? split.at : 0;
}

/* How far apart the two levels are, by at most `reach` values of each. */
static double gap_within(const struct fit *fit, const struct sides *sides, size_t reach)
{
    size_t from = sides->at - shorter(reach, sides->at - sides->from);
    size_t to = shorter(sides->at + reach, sides->to);
    return fabs(mean_of(fit->sums, sides->at, to) - mean_of(fit->sums, from, sides->at));
}

struct sides fit_sides(const struct fit *fit, const struct edge *edge)
{
    struct sides sides = {.at = edge->step.index};
    sides.noise_from = sides.at > STEP_REACH ? sides.at - STEP_REACH : 0;
    sides.to = shorter(edge[1].step.index, sides.at + STEP_REACH);
    for (size_t change; (change = find_noise_change(fit, sides.noise_from, sides.at));)
        sides.noise_from = change;
    for (size_t change; (change = find_noise_change(fit, sides.at, sides.to));)
        sides.to = change;
    sides.from = (size_t)larger((int64_t)edge[-1].step.index, (int64_t)sides.noise_from);
    sides.noise = fit_noise(fit, sides.noise_from, sides.to);
    /* A drift can cancel a step out, when the levels are long. */
    double gap = fmax(gap_within(fit, &sides, STEP_REACH), gap_within(fit, &sides, MIN_FOR_NOISE));
    size_t near = MIN_FOR_NOISE + (size_t)fmin(300 * pow(sides.noise / gap, 2), STEP_REACH);
    sides.near_from = sides.at - shorter(near, sides.at - sides.from);
    sides.near_to = shorter(sides.at + near, sides.to);
    sides.before = median_of(fit->values, sides.near_from, sides.at);
    sides.after = median_of(fit->values, sides.at, sides.near_to);
    return sides;
}

double fit_spike_limit(struct numbers residuals)
{
    struct numbers distances = {.items = xcalloc(residuals.count, sizeof(double))};
    FOR_EACH (residual, residuals)
        distances.items[distances.count++] = fabs(*residual);
    double *sorted = stats_dup_sorted(distances);
    double deviation = fmax(MIN_NOISE, sorted[distances.count / 2] * STATS_DEVIATIONS_PER_MAD);
    double limit = fmax(SPIKE_DEVIATIONS * deviation, sorted[(distances.count - 1) * 9 / 10]);
    free(sorted);
    free(distances.items);
    return limit;
}
