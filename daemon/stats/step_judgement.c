/* Whether the edge between two levels is a step: where it lies, its evidence, and if it lasts. */
#include "base/numbers.h"
#include "stats/step_fit.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONG_LEVEL = 20,   /* a series that flips between two levels does so more often */
    LONGEST_WAIT = 50, /* a level that lasts so long is a step, whatever came before */
};

/* For normal noise, the deviation over the lower quartile of the jumps between neighbours. */
#define DEVIATIONS_PER_QUARTILE 2.22
/* Ordinary noise does not go so far, so a value there is on another level. */
#define OTHER_LEVEL_DEVIATIONS 7.0
/* The chance that we accept of taking one more flip between two levels for a step. */
#define FLIP_CHANCE 0.003

/* Sizes of a step, in deviations of the noise. */
#define SMALL_STEP 3.0
#define OBVIOUS_STEP 10.0

/* The square of a distance in deviations, but bounded so that a spike does not pull. */
static double misfit(double deviations)
{
    double square = deviations * deviations;
    return square / (1 + square / 50);
}

/* How much of its noise a value of the level before the edge passes on to the next, up to half. */
static double correlation_before(const struct fit *fit, const struct sides *sides)
{
    double level = mean_of(fit->sums, sides->from, sides->at);
    double limit = SPIKE_DEVIATIONS * sides->noise;
    double squares = 0;
    double products = 0;
    double previous = 0;
    for (size_t i = sides->from; i < sides->at; i++) {
        double residual = fmax(-limit, fmin(fit->values.items[i] - level, limit));
        squares += residual * residual;
        products += residual * previous;
        previous = residual;
    }
    return products > 0 ? fmin(products / squares, 0.5) : 0;
}

/* Moves an edge to where the values fit its two levels best. That may leave a level too short,
 * which is how two high values at the end are told from a step before them. */
static bool move_edge(const struct fit *fit, struct edge *edge, const struct sides *sides)
{
    double noise = fmax(sides->noise, fabs(sides->after - sides->before) / 10);
    double gap = (sides->after - sides->before) / noise;
    double correlation = correlation_before(fit, sides);
    const double *values = fit->values.items;
    double cost = 0; /* of keeping the values so far on the old level */
    double least = INFINITY;
    for (size_t at = sides->near_from + 1; at < sides->near_to; at++) {
        double on_old =
            (values[at] - sides->before - correlation * (values[at - 1] - sides->before)) / noise;
        double if_later = misfit(on_old - (1 - correlation) * gap);
        double here = cost + misfit(on_old - gap) - if_later;
        /* A known step does not move for next to nothing. */
        here -= at == sides->at && edge->step.known;
        if (here < least) {
            least = here;
            edge->step.index = at;
        }
        cost += misfit(on_old) - if_later;
    }
    return edge->step.index != sides->at;
}

static void clip(struct numbers residuals, double limit)
{
    FOR_EACH (residual, residuals)
        *residual = fmax(-limit, fmin(*residual, limit));
}

static double variance_of(struct numbers residuals, size_t levels)
{
    double squares = 0;
    FOR_EACH (residual, residuals)
        squares += *residual * *residual;
    return MIN_NOISE * MIN_NOISE + squares / fmax(1, (double)residuals.count - (double)levels);
}

/* How many of the last residuals look like noise three times as large as the rest. */
static size_t count_noisy_end(struct numbers residuals, size_t most)
{
    double variance = variance_of(residuals, 0);
    size_t best = 0;
    double highest = 0;
    double gain = 0;
    for (size_t count = 1; count <= shorter(most, residuals.count); count++) {
        gain += pow(residuals.items[residuals.count - count], 2) / variance * 4 / 9 - log(3);
        if (gain > highest) {
            highest = gain;
            best = count;
        }
    }
    return best;
}

/* Also gives the size of the step, in deviations of the noise. */
static struct step_evidence weigh(const struct fit *fit, const struct edge *edge,
                                  const struct sides *sides, double *size)
{
    double buffer[2 * STEP_REACH];
    struct numbers all = {.items = buffer, .count = sides->to - sides->noise_from};
    struct step_sample sample = {.index = sides->at - sides->from, .min_noise = MIN_NOISE};
    double old_level = median_of(fit->values, sides->from, sides->at);
    double new_level = median_of(fit->values, sides->at, sides->to);
    for (size_t i = sides->from; i < sides->to; i++)
        buffer[i - sides->noise_from] =
            fit->values.items[i] - (i < sides->at ? old_level : new_level);
    for (const struct edge *end = edge - 1; end->step.index > sides->noise_from; end--) {
        size_t from = (size_t)larger((int64_t)end[-1].step.index, (int64_t)sides->noise_from);
        double level = median_of(fit->values, from, end->step.index);
        for (size_t i = from; i < end->step.index; i++)
            buffer[i - sides->noise_from] = fit->values.items[i] - level;
        sample.earlier_levels++;
    }
    struct numbers before = numbers_slice(all, 0, sides->at - sides->noise_from);
    struct numbers after = numbers_slice(all, before.count, all.count);
    double limit = fit_spike_limit(before.count < MIN_FOR_NOISE ? all : before);
    clip(before, limit);
    /* Clipping a few values would make growing noise look like a steady level. */
    if (edge->step.known || after.count > FILTER_WINDOW)
        clip(after, fmax(limit, fit_spike_limit(after)));
    sample.noisy_from = sample.index - count_noisy_end(before, sample.index - 1);
    *size = fabs(new_level - old_level) / sqrt(variance_of(all, 2 + sample.earlier_levels));
    FOR_EACH (residual, after)
        *residual += new_level - old_level;
    sample.residuals = numbers_slice(all, 0, sides->from - sides->noise_from);
    sample.values = numbers_slice(all, sample.residuals.count, all.count);
    return stats_step_evidence(&sample);
}

/* 0 at the level before the edge, and 1 at the level after it. */
static double progress(const struct fit *fit, const struct sides *sides, size_t i)
{
    return (fit->values.items[i] - sides->before) / (sides->after - sides->before);
}

/* The most values in a row that are clearly on the new level, or on the old one. */
static size_t longest_stay(const struct fit *fit, const struct sides *sides, bool after)
{
    /* With few values, one ordinary value next to a spike must not complete a level. */
    double mark = sides->to - sides->at < FILTER_WINDOW ? 0.65 : 0.3;
    size_t longest = 0;
    size_t stay = 0;
    for (size_t i = after ? sides->at : sides->from; i < (after ? sides->to : sides->at); i++) {
        bool there = after ? progress(fit, sides, i) > mark : progress(fit, sides, i) < 0.5;
        stay = there ? stay + 1 : 0;
        longest = stay > longest ? stay : longest;
    }
    return longest;
}

/* The noise within a level. It comes from the smallest quarter of the jumps, since half of them may
 * be flips to another level. */
static double noise_within_level(const struct fit *fit, size_t from, size_t to)
{
    LOCAL_ARENA(scratch);
    struct numbers jumps = {0};
    for (size_t i = from + 1; i < to; i++)
        LIST_ADD(&scratch, &jumps, fabs(fit->values.items[i] - fit->values.items[i - 1]));
    double *sorted = stats_dup_sorted(jumps);
    double quartile = sorted[jumps.count / 4];
    free(sorted);
    return fmax(MIN_NOISE, quartile * DEVIATIONS_PER_QUARTILE);
}

/* Whether a value that leaves the new level, some time before the edge, soon comes back to it. */
static bool is_spike(const struct fit *fit, const struct sides *sides, size_t i)
{
    return i + SHORTEST_LEVEL < sides->at &&
           fmax(progress(fit, sides, i + 1), progress(fit, sides, i + 2)) > 0.75;
}

/* How long the new level must last. A series that has been there before, and came back, may flip
 * between two levels. It must then stay for longer than its earlier visits make likely. */
static double required_stay(const struct fit *fit, const struct sides *sides)
{
    size_t from = sides->at > STEP_REACH ? sides->at - STEP_REACH : 0;
    double noise = noise_within_level(fit, from, sides->to) / fabs(sides->after - sides->before);
    double near = fmax(0.25, SPIKE_DEVIATIONS * noise);
    double visits = 0;
    double total = 0;
    size_t shortest = sides->at - sides->from;
    size_t stay = 0;
    for (size_t i = from; i <= sides->at; i++) {
        double place = i < sides->at ? progress(fit, sides, i) : 0;
        if (stay ? place > 0.4
                 : place > fmax(0.75, OTHER_LEVEL_DEVIATIONS * noise) && place < 1 + near) {
            stay++;
        } else if (stay && !(stay >= FILTER_WINDOW && is_spike(fit, sides, i))) {
            /* A visit that began before these values is taken to be long. */
            if (from && i - stay == from)
                stay += LONG_LEVEL;
            visits++;
            total += (double)stay;
            shortest = stay < shortest ? stay : shortest;
            stay = 0;
        }
    }
    /* One earlier level is a change that was undone, and long ones are changes too. */
    if (visits == 0 || (visits == 1 && total >= SHORTEST_LEVEL) || shortest >= LONG_LEVEL)
        return SHORTEST_LEVEL;
    double staying = (total - visits + 0.5) / (total + 1);
    return fmin(0.5 + log(FLIP_CHANCE / visits) / log(staying), LONGEST_WAIT);
}

/* The evidence that a step needs. The figures were set with tests/bench/simulated_histories.c. */
static struct step_evidence required_evidence(const struct fit *fit, const struct step *step,
                                              const struct sides *sides, double size)
{
    if (step->known)
        return (struct step_evidence){1, -2, -2};
    if (size >= OBVIOUS_STEP)
        return (struct step_evidence){5, 1, 2};
    struct step_evidence needs = {6.8, 2, 2};
    /* A young history has had few chances of a false step. The first values tell too little. */
    if (sides->at >= MIN_FOR_NOISE)
        needs.over_noise += log((double)shorter(sides->at, STEP_REACH) / STEP_REACH);
    /* Most false steps are short or small, and waiting for more values costs little. */
    size_t length = shorter(sides->at - sides->from, sides->to - sides->at);
    if (length < FILTER_WINDOW) {
        needs.over_noise += 2;
        needs.over_noise_change += 2;
    }
    if (size < SMALL_STEP)
        needs.over_noise += length < LONG_LEVEL ? 2 : -0.3;
    /* One small step after another is how a level that wanders looks. */
    const struct known_steps *known = &fit->search->known;
    if (size < SMALL_STEP + 0.5 && known->count && known->items->index + FILTER_WINDOW < sides->at)
        needs.over_drift += 8;
    if (fit->search->strict) {
        needs.over_noise += 6;
        needs.over_drift += 4;
        needs.over_noise_change += 2;
    }
    return needs;
}

static bool levels_last(const struct fit *fit, const struct step *step, const struct sides *sides)
{
    if (step->known)
        return shorter(sides->at - sides->from, sides->to - sides->at) >= SHORTEST_LEVEL;
    size_t stay = longest_stay(fit, sides, true);
    return shorter(stay, longest_stay(fit, sides, false)) >= SHORTEST_LEVEL &&
           (double)stay >= required_stay(fit, sides);
}

void fit_judge_edge(const struct fit *fit, struct edge *edge)
{
    struct sides sides = fit_sides(fit, edge);
    if (move_edge(fit, edge, &sides))
        sides = fit_sides(fit, edge);
    struct step *step = &edge->step;
    step->rises = sides.after > sides.before;
    /* The evidence is about means. They also move when spikes merely pause, and medians do not. */
    double gap = fabs(sides.after - sides.before);
    if (step->known ? gap == 0 || step->known->rises != step->rises : gap < sides.noise) {
        edge->margin = -INFINITY;
        return;
    }
    double size;
    struct step_evidence has = weigh(fit, edge, &sides, &size);
    struct step_evidence needs = required_evidence(fit, step, &sides, size);
    edge->margin = fmin(fmin(has.over_noise - needs.over_noise, has.over_drift - needs.over_drift),
                        has.over_noise_change - needs.over_noise_change);
    edge->lasts = levels_last(fit, step, &sides);
}
