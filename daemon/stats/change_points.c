/* Steps in a history of positive values, found on a logarithmic scale.
 *
 * A Hampel filter takes out spikes of one or two points. Seeded binary segmentation (Kovács, Li,
 * Bühlmann and Munk, 2023) proposes steps by their CUSUM. Those are then pruned against the noise
 * that is left around the fitted levels, with allowance for its correlation from run to run. */
#include "base/numbers.h"
#include "stats/stats.h"

#include <math.h>

enum {
    SHORTEST_LEVEL = 3, /* anything shorter is a spike */
    FILTER_WINDOW = 2 * SHORTEST_LEVEL - 1,
};

/* Figures that never vary, such as memory, would make every last digit a step. */
#define MIN_NOISE 0.002
#define SPIKE_DEVIATIONS 3.0
#define PROPOSAL_DEVIATIONS 3.0
/* The chance of a false step at any one place is this over the length of the history. */
#define FALSE_STEP_CHANCE 0.02
#define MAX_CORRELATION 0.8

struct fit {
    size_t length;
    struct numbers raw; /* the logarithms, with their spikes */
    double *values;
    double *sums;  /* of the values before each index */
    size_t *edges; /* 0, each step, the length */
    size_t levels;
    struct numbers medians; /* of each level, on the scale of the history */
    double noise;           /* a first, robust guess */
};

static double median_of(struct numbers values, size_t from, size_t to)
{
    return stats_median(numbers_slice(values, from, to));
}

static void take_out_spikes(struct fit *fit)
{
    int64_t last_window = (int64_t)fit->length - FILTER_WINDOW;
    for (size_t i = 0; i < fit->length; i++) {
        size_t first = (size_t)clamp((int64_t)i - FILTER_WINDOW / 2, 0, last_window);
        double usual = median_of(fit->raw, first, first + FILTER_WINDOW);
        double limit = SPIKE_DEVIATIONS * fit->noise;
        /* Clipped rather than replaced, which would make ordinary noise look smaller. */
        fit->values[i] = fmax(usual - limit, fmin(fit->raw.items[i], usual + limit));
        fit->sums[i + 1] = fit->sums[i] + fit->values[i];
    }
}

static double mean_of(const struct fit *fit, size_t from, size_t to)
{
    return (fit->sums[to] - fit->sums[from]) / (double)(to - from);
}

static double cusum(const struct fit *fit, size_t from, size_t at, size_t to)
{
    double weight = (double)(at - from) * (double)(to - at) / (double)(to - from);
    return fabs(mean_of(fit, at, to) - mean_of(fit, from, at)) * sqrt(weight);
}

struct split {
    size_t at;
    double strength;
};

/* Replaces `best` if a split of this stretch is stronger. */
static void find_split(const struct fit *fit, size_t from, size_t to, struct split *best)
{
    for (size_t at = from + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= to; at++) {
        double strength = cusum(fit, from, at, to);
        if (strength > best->strength)
            *best = (struct split){at, strength};
    }
}

/* Short intervals find a level between two others, which the whole stretch would average away. */
static void propose(struct fit *fit, size_t from, size_t to)
{
    struct split best = {0};
    for (size_t span = to - from; span >= 2 * (size_t)SHORTEST_LEVEL; span = span * 2 / 3) {
        for (size_t start = from, end = from; end < to; start += span / 2) {
            end = start + span < to ? start + span : to;
            find_split(fit, end - span, end, &best);
        }
    }
    if (best.strength > PROPOSAL_DEVIATIONS * fit->noise) {
        propose(fit, from, best.at);
        propose(fit, best.at, to);
    } else {
        fit->edges[++fit->levels] = to;
    }
}

/* The CUSUM that a step must reach. */
static double threshold_of(const struct fit *fit)
{
    double squares = 0;
    double products = 0;
    for (size_t k = 0; k < fit->levels; k++) {
        double level = mean_of(fit, fit->edges[k], fit->edges[k + 1]);
        for (size_t i = fit->edges[k]; i < fit->edges[k + 1]; i++) {
            squares += (fit->values[i] - level) * (fit->values[i] - level);
            if (i > fit->edges[k])
                products += (fit->values[i] - level) * (fit->values[i - 1] - level);
        }
    }
    double length = (double)fit->length;
    double freedom = length - (double)fit->levels;
    double deviation = fmax(MIN_NOISE, sqrt(squares / freedom));
    /* Each fitted level pulls the estimate down by about this much. */
    double correlation = squares > 0 ? products / squares + 2 * (double)fit->levels / length : 0;
    correlation = fmax(0, fmin(correlation, MAX_CORRELATION));
    return stats_student_critical(FALSE_STEP_CHANCE / length, freedom) * deviation *
           sqrt((1 + correlation) / (1 - correlation));
}

/* Drops weak steps. Of two neighbours it drops only the weaker, since the other may then hold. */
static bool prune(struct arena *arena, struct fit *fit)
{
    double threshold = threshold_of(fit);
    double *strengths = ARENA_NEW(arena, double, fit->levels + 1);
    strengths[0] = strengths[fit->levels] = INFINITY;
    for (size_t k = 1; k < fit->levels; k++)
        strengths[k] = cusum(fit, fit->edges[k - 1], fit->edges[k], fit->edges[k + 1]);
    size_t kept = 0;
    for (size_t k = 1; k <= fit->levels; k++) {
        bool weak = k < fit->levels && strengths[k] < threshold &&
                    strengths[k] < strengths[k - 1] && strengths[k] <= strengths[k + 1];
        if (!weak)
            fit->edges[++kept] = fit->edges[k];
    }
    bool pruned = kept < fit->levels;
    fit->levels = kept;
    return pruned;
}

static struct fit fit_levels(struct arena *arena, struct numbers history)
{
    struct fit fit = {.length = history.count,
                      .values = ARENA_NEW(arena, double, history.count),
                      .sums = ARENA_NEW(arena, double, history.count + 1),
                      .edges = ARENA_NEW(arena, size_t, history.count + 1)};
    for (size_t i = 0; i < fit.length; i++)
        LIST_ADD(arena, &fit.raw, stats_logarithm(history.items[i]));
    /* Steps and spikes hardly touch the differences of neighbours. */
    struct numbers jumps = {0};
    for (size_t i = 1; i < fit.length; i++)
        LIST_ADD(arena, &jumps, fabs(fit.raw.items[i] - fit.raw.items[i - 1]));
    fit.noise = fmax(stats_median(jumps) * STATS_DEVIATIONS_PER_MAD * M_SQRT1_2, MIN_NOISE);
    take_out_spikes(&fit);
    propose(&fit, 0, fit.length);
    do {
        for (size_t k = 1; k < fit.levels; k++) {
            struct split best = {.at = fit.edges[k]};
            find_split(&fit, fit.edges[k - 1], fit.edges[k + 1], &best);
            fit.edges[k] = best.at;
        }
    } while (fit.levels > 1 && prune(arena, &fit));
    for (size_t k = 0; k < fit.levels; k++)
        LIST_ADD(arena, &fit.medians, median_of(history, fit.edges[k], fit.edges[k + 1]));
    return fit;
}

struct change_points stats_find_steps(struct arena *arena, struct numbers history)
{
    struct change_points found = {0};
    if (history.count < 2 * (size_t)SHORTEST_LEVEL)
        return found;
    LOCAL_ARENA(scratch);
    struct fit fit = fit_levels(&scratch, history);
    for (size_t k = 1; k < fit.levels; k++)
        LIST_ADD(arena, &found, {fit.edges[k], fit.medians.items[k] / fit.medians.items[k - 1]});
    return found;
}
