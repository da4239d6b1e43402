/* Weighs a step against the other things that could explain the same values.
 *
 * Each explanation is a linear regression with noise that carries over from one value to the next
 * (AR(1)). Its likelihood is averaged over what is not known: the size of the noise exactly, its
 * correlation and its growth at the step on a grid, and the sizes of the step and the drift by
 * Laplace's approximation. The ratios of these averages are Bayes factors. */
#include "stats/change_points.h"

#include <math.h>

enum term { LEVEL, DRIFT, STEP, VALUE, TERMS };

/* Most machines correlate at 0.5 or less. The last rows stand for a level that wanders. */
static const struct {
    double value;
    double prior;
} correlations[] = {{0, 0.35}, {0.25, 0.25}, {0.5, 0.27}, {0.7, 0.08}, {0.85, 0.03}, {0.97, 0.02}};

/* The noise after the step over the noise before it, if that changes. */
static const double noise_factors[] = {0.03, 0.12, 0.4, 2, 3.5, 6, 12, 30, 100};

/* The chances that a step comes with a drift, and with a change of the noise. */
#define DRIFT_CHANCE 0.05
#define NOISE_CHANGE_CHANCE 0.004
/* Up to about so many deviations, all sizes of a step or a drift are equally likely. */
#define USUAL_SIZE 4.0

/* The sums of the products of each pair of terms, in the upper triangle. */
struct products {
    double of[TERMS][TERMS];
};

struct regression {
    struct products sums;
    double freedom;
    double min_squares;
    double log_weight;
};

/* The terms of value `i`, without what it inherits from the value before it. */
static void add_value(struct products *sums, const struct step_sample *sample, size_t i,
                      double correlation)
{
    const double *values = sample->values.items;
    double length = (double)sample->values.count;
    double row[TERMS] = {sqrt(1 - correlation * correlation)};
    if (i) {
        row[LEVEL] = 1 - correlation;
        row[DRIFT] = ((double)i - correlation * (double)(i - 1)) / length;
        row[STEP] = (i >= sample->index) - correlation * (i > sample->index);
        row[VALUE] = values[i] - values[0] - correlation * (values[i - 1] - values[0]);
    }
    for (int a = 0; a < TERMS; a++)
        for (int b = a; b < TERMS; b++)
            sums->of[a][b] += row[a] * row[b];
}

static double squares_of(const struct regression *fit)
{
    return fmax(fit->sums.of[VALUE][VALUE], 0) + fit->min_squares;
}

/* Fits one more term. They must be fitted in their order. */
static struct regression with_term(struct regression fit, enum term term)
{
    const double *own = fit.sums.of[term];
    for (int a = (int)term + 1; a < TERMS; a++)
        for (int b = a; b < TERMS; b++)
            fit.sums.of[a][b] -= own[a] * own[b] / own[term];
    double cost = sqrt(own[term]);
    if (term != LEVEL)
        cost *= USUAL_SIZE + fabs(own[VALUE] / own[term]) / sqrt(squares_of(&fit) / fit.freedom);
    fit.log_weight -= log(cost);
    return fit;
}

/* Adds a likelihood to a sum of them. Both are kept as logarithms. */
static void add_likelihood(double *sum, struct regression fit, double prior)
{
    double term = fit.log_weight + log(prior) - fit.freedom / 2 * log(squares_of(&fit));
    *sum = fmax(*sum, term) + log1p(exp(-fabs(*sum - term)));
}

/* The values fall into three parts: before the noise may have grown, from there up to and with the
 * first value after the step, and the rest. The middle part always counts as the noisier side. */
struct parts {
    struct products sums[3];
    double counts[3];
};

static struct parts sum_parts(const struct step_sample *sample, double correlation)
{
    struct parts parts = {0};
    for (size_t i = 0; i < sample->values.count; i++) {
        int part = (i >= sample->noisy_from) + (i > sample->index);
        add_value(&parts.sums[part], sample, i, correlation);
        parts.counts[part]++;
    }
    const double *residuals = sample->residuals.items;
    for (size_t i = 0; i < sample->residuals.count; i++) {
        double fresh = residuals[i] - (i ? correlation * residuals[i - 1] : 0);
        parts.sums[0].of[VALUE][VALUE] += fresh * fresh;
    }
    parts.counts[0] += (double)(sample->residuals.count - sample->earlier_levels);
    return parts;
}

static struct regression fit_level(const struct parts *parts, double correlation,
                                   double noise_factor, double min_noise)
{
    double noises[] = {1, fmax(1, noise_factor), noise_factor};
    struct regression fit = {.freedom = -1, .log_weight = log(1 - correlation * correlation) / 2};
    for (size_t part = 0; part < COUNT_OF(noises); part++) {
        double weight = 1 / (noises[part] * noises[part]);
        for (int a = 0; a < TERMS; a++)
            for (int b = a; b < TERMS; b++)
                fit.sums.of[a][b] += weight * parts->sums[part].of[a][b];
        fit.freedom += parts->counts[part];
        fit.min_squares += weight * parts->counts[part] * min_noise * min_noise;
        fit.log_weight -= parts->counts[part] * log(noises[part]);
    }
    return with_term(fit, LEVEL);
}

struct step_evidence stats_step_evidence(const struct step_sample *sample)
{
    double step = -INFINITY;
    double noise = -INFINITY;
    double drift = -INFINITY;
    double noise_change = -INFINITY;
    for (size_t c = 0; c < COUNT_OF(correlations); c++) {
        double correlation = correlations[c].value;
        double prior = correlations[c].prior;
        struct parts parts = sum_parts(sample, correlation);
        struct regression flat = fit_level(&parts, correlation, 1, sample->min_noise);
        struct regression sloped = with_term(flat, DRIFT);
        add_likelihood(&noise, flat, prior);
        add_likelihood(&drift, sloped, prior);
        add_likelihood(&step, with_term(flat, STEP), prior);
        add_likelihood(&step, with_term(sloped, STEP), prior * DRIFT_CHANCE);
        size_t factors = COUNT_OF(noise_factors);
        for (size_t f = 0; f < factors; f++) {
            flat = fit_level(&parts, correlation, noise_factors[f], sample->min_noise);
            add_likelihood(&noise_change, flat, prior / (double)factors);
            add_likelihood(&step, with_term(flat, STEP),
                           prior * NOISE_CHANGE_CHANCE / (double)factors);
        }
    }
    return (struct step_evidence){step - noise, step - drift, step - noise_change};
}
