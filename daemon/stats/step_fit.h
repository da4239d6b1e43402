/* A history that is being cut into levels. Only the search for steps uses this. */
#pragma once

#include "stats/change_points.h"

enum {
    SHORTEST_LEVEL = 3, /* anything shorter is a spike */
    FILTER_WINDOW = 2 * SHORTEST_LEVEL - 1,
    MIN_FOR_NOISE = 12, /* fewer values do not tell how large the noise is */
};

/* Figures that never vary, such as memory, would make every last digit a step. */
#define MIN_NOISE 0.001
#define SPIKE_DEVIATIONS 3.5

/* Where one level ends and the next begins. */
struct edge {
    struct step step;
    bool fixed;    /* an end of the history, or a known step outside the search */
    double margin; /* its evidence beyond what it needs */
    bool lasts;
};
DEFINE_LIST(edges, struct edge);

struct fit {
    struct arena *arena;
    const struct step_search *search;
    struct numbers values; /* the logarithms */
    double *sums;          /* of the values before each index, with spikes filtered out */
    double *jump_sums;     /* of the logarithms of the jumps to the values before each index */
    struct edges edges;
};

/* The two levels at an edge, as far as they have the noise that they have at the edge. */
struct sides {
    size_t noise_from; /* the noise is known from here, which may be in an earlier level */
    size_t from;
    size_t at;
    size_t to;
    double noise;
    /* The levels close to the edge. The smaller the step, the more values it takes to tell them. */
    size_t near_from;
    size_t near_to;
    double before;
    double after;
};

struct split {
    size_t at;
    double strength;
};

static inline size_t shorter(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline double median_of(struct numbers values, size_t from, size_t to)
{
    return stats_median(numbers_slice(values, from, to));
}

static inline double mean_of(const double *sums, size_t from, size_t to)
{
    return (sums[to] - sums[from]) / (double)(to - from);
}

/* A history with 0 or less in it has no logarithms. It gets a scale that is linear up to its
 * smallest other value, and logarithmic beyond. */
struct numbers fit_logarithms(struct arena *arena, struct numbers history);
void fit_sum_up(struct fit *fit);
/* A rough figure, which steps and spikes hardly touch. */
double fit_noise(const struct fit *fit, size_t from, size_t to);
/* The place from `first` to `last` with the largest CUSUM of the stretch. */
struct split fit_best_split(const double *sums, size_t from, size_t to, size_t first, size_t last);
struct sides fit_sides(const struct fit *fit, const struct edge *edge);
/* How far from its level a value may be before it is a spike. What a tenth of the values do is part
 * of the noise. */
double fit_spike_limit(struct numbers residuals);

/* Moves an edge to its best place, and sets its `margin` and whether it `lasts`. */
void fit_judge_edge(const struct fit *fit, struct edge *edge);
