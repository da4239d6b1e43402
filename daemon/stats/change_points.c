#include "stats/change_points.h"

#include "base/alloc.h"
#include "stats/student.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTEST_LEVEL = 3, /* anything shorter is a spike */
    FILTER_WINDOW = 2 * SHORTEST_LEVEL - 1,
    MIN_FOR_VARIATION = 5,
};

/* Figures that never vary, such as memory, would make every last digit a step. */
#define LEAST_NOISE 0.002
#define SPIKE_DEVIATIONS 3.0
#define WILD_DEVIATIONS 4.0
#define PROPOSAL_DEVIATIONS 3.0
/* The chance of a false step at any one place is this over the length of the history. */
#define FALSE_STEP_CHANCE 0.02
#define MAX_CORRELATION 0.8
/* Runs correlate at about 0.5, so a history says less about its spread than its length suggests. */
#define FREEDOM_PER_RUN 0.6

struct fit {
    size_t length;
    double *values;
    double *sums;  /* of the values before each index */
    size_t *edges; /* 0, each step, the length */
    size_t levels;
    double noise; /* a first, robust guess */
};

static double *dup_logarithms(struct samples history)
{
    double *logarithms = xcalloc(history.count, sizeof *logarithms);
    for (size_t i = 0; i < history.count; i++)
        logarithms[i] = stats_logarithm(history.values[i]);
    return logarithms;
}

/* From the differences of neighbours, which steps and spikes hardly touch. */
static double guess_noise(const double *values, size_t count)
{
    double *jumps = xcalloc(count, sizeof *jumps);
    for (size_t i = 1; i < count; i++)
        jumps[i - 1] = fabs(values[i] - values[i - 1]);
    double noise = stats_median(jumps, count - 1) * STATS_DEVIATIONS_PER_MAD * M_SQRT1_2;
    free(jumps);
    return fmax(noise, LEAST_NOISE);
}

static void take_out_spikes(struct fit *fit, const double *raw)
{
    for (size_t i = 0; i < fit->length; i++) {
        size_t first = i < FILTER_WINDOW / 2 ? 0 : i - FILTER_WINDOW / 2;
        if (first + FILTER_WINDOW > fit->length)
            first = fit->length - FILTER_WINDOW;
        double usual = stats_median(raw + first, FILTER_WINDOW);
        double limit = SPIKE_DEVIATIONS * fit->noise;
        /* Clipped rather than replaced, which would make ordinary noise look smaller. */
        fit->values[i] = fmax(usual - limit, fmin(raw[i], usual + limit));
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

static struct split best_split(const struct fit *fit, size_t from, size_t to)
{
    struct split best = {0};
    for (size_t at = from + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= to; at++) {
        double strength = cusum(fit, from, at, to);
        if (strength > best.strength)
            best = (struct split){at, strength};
    }
    return best;
}

/* Short intervals find a level between two others, which the whole stretch would average away. */
static struct split best_seeded_split(const struct fit *fit, size_t from, size_t to)
{
    struct split best = {0};
    for (size_t span = to - from; span >= 2 * (size_t)SHORTEST_LEVEL; span = span * 2 / 3) {
        for (size_t start = from;; start += span / 2) {
            size_t end = start + span < to ? start + span : to;
            struct split split = best_split(fit, end - span, end);
            if (split.strength > best.strength)
                best = split;
            if (end == to)
                break;
        }
    }
    return best;
}

static void propose(struct fit *fit, size_t from, size_t to)
{
    for (struct split split; split = best_seeded_split(fit, from, to),
                             split.strength > PROPOSAL_DEVIATIONS * fit->noise;
         from = split.at)
        propose(fit, from, split.at);
    fit->edges[++fit->levels] = to;
}

static void move_steps_to_best_places(struct fit *fit)
{
    for (size_t k = 1; k < fit->levels; k++) {
        struct split split = best_split(fit, fit->edges[k - 1], fit->edges[k + 1]);
        if (split.strength > 0)
            fit->edges[k] = split.at;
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
    double deviation = fmax(LEAST_NOISE, sqrt(squares / freedom));
    /* Each fitted level pulls the estimate down by about this much. */
    double correlation = squares > 0 ? products / squares + 2 * (double)fit->levels / length : 0;
    correlation = fmax(0, fmin(correlation, MAX_CORRELATION));
    return stats_student_critical(FALSE_STEP_CHANCE / length, freedom) * deviation *
           sqrt((1 + correlation) / (1 - correlation));
}

/* Drops the steps that are too weak, but of neighbours only the weakest: the other may then hold.
 */
static bool prune(struct fit *fit)
{
    double threshold = threshold_of(fit);
    double *strengths = xcalloc(fit->levels + 1, sizeof *strengths);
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
    free(strengths);
    bool pruned = kept < fit->levels;
    fit->levels = kept;
    return pruned;
}

static double level_median(struct samples history, size_t from, size_t to)
{
    return stats_median(history.values + from, to - from);
}

struct change_points stats_find_change_points(struct samples history)
{
    size_t length = history.count;
    struct change_points found = {xcalloc(length / SHORTEST_LEVEL, sizeof *found.points), 0};
    if (length < 2 * (size_t)SHORTEST_LEVEL)
        return found;
    double *raw = dup_logarithms(history);
    struct fit fit = {.length = length,
                      .values = xcalloc(length, sizeof(double)),
                      .sums = xcalloc(length + 1, sizeof(double)),
                      .edges = xcalloc(length + 1, sizeof(size_t)),
                      .noise = guess_noise(raw, length)};
    take_out_spikes(&fit, raw);
    propose(&fit, 0, length);
    do
        move_steps_to_best_places(&fit);
    while (prune(&fit));

    for (size_t k = 1; k < fit.levels; k++)
        found.points[found.count++] = (struct change_point){
            fit.edges[k], level_median(history, fit.edges[k], fit.edges[k + 1]) /
                              level_median(history, fit.edges[k - 1], fit.edges[k])};
    free(fit.edges);
    free(fit.sums);
    free(fit.values);
    free(raw);
    return found;
}

/* Whether the step before level `split` is the only crossing of its halfway mark. */
static bool lasts(const double *levels, size_t first, size_t split, size_t end)
{
    double halfway = sqrt(levels[split - 1] * levels[split]);
    for (size_t k = first + 1; k < end; k++)
        if (k != split && (levels[k] > halfway) != (levels[k - 1] > halfway))
            return false;
    return true;
}

/* Turns the values of levels `first` to `end` into distances from their centre. Steps that last are
 * taken out; those that were undone again are the machine's wandering, and stay. Returns the number
 * of centres. */
static size_t centre(double *values, const size_t *edges, const double *levels, size_t first,
                     size_t end)
{
    for (size_t split = first + 1; split < end; split++)
        if (lasts(levels, first, split, end))
            return centre(values, edges, levels, first, split) +
                   centre(values, edges, levels, split, end);
    double middle = stats_median(values + edges[first], edges[end] - edges[first]);
    for (size_t i = edges[first]; i < edges[end]; i++)
        values[i] = fabs(values[i] - middle);
    return 1;
}

static size_t to_residuals(double *logarithms, struct samples history)
{
    struct change_points steps = stats_find_change_points(history);
    size_t *edges = xcalloc(steps.count + 2, sizeof *edges);
    double *levels = xcalloc(steps.count + 1, sizeof *levels);
    for (size_t k = 0; k <= steps.count; k++) {
        edges[k + 1] = k < steps.count ? steps.points[k].index : history.count;
        levels[k] = level_median(history, edges[k], edges[k + 1]);
    }
    size_t centres = centre(logarithms, edges, levels, 0, steps.count + 1);
    free(levels);
    free(edges);
    free(steps.points);
    return centres;
}

struct variation stats_variation(struct samples history)
{
    if (history.count < MIN_FOR_VARIATION)
        return (struct variation){0};
    double *residuals = dup_logarithms(history);
    size_t centres = to_residuals(residuals, history);
    /* Spikes count, since a compared run may be one; but one wild run must not hide everything. */
    double cap = WILD_DEVIATIONS * fmax(LEAST_NOISE, stats_median(residuals, history.count) *
                                                         STATS_DEVIATIONS_PER_MAD);
    /* Wild runs at the very end may be a step that is still too short to be found: earlier tries of
     * the regression in hand, say. Counting them as noise would let a retry pass a gate. */
    size_t count = history.count;
    while (count + SHORTEST_LEVEL - 1 > history.count && residuals[count - 1] > cap)
        count--;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(residuals[i], cap), 2);
    double freedom = (double)(count - centres);
    free(residuals);
    return (struct variation){fmax(LEAST_NOISE, sqrt(squares / freedom)),
                              freedom * FREEDOM_PER_RUN};
}
