/* Steps in a history of positive values, found on a logarithmic scale.
 *
 * A Hampel filter takes out spikes of one or two points. Seeded binary segmentation (Kovács, Li,
 * Bühlmann and Munk, 2023) proposes steps by their CUSUM. Those are then pruned against the noise
 * that is left around the fitted levels, with allowance for its correlation from run to run. */
#pragma once

#include "stats/summary.h"

struct step {
    size_t index; /* of the first value after the step */
    double ratio; /* the median after over the median before */
};
DEFINE_LIST(steps, struct step);

/* The earliest comes first. */
struct steps stats_find_steps(struct arena *arena, struct numbers history);

/* How much the logarithm varies from one value to another, apart from lasting steps. */
struct variation {
    double deviation;
    double freedom; /* 0 when the history is too short to tell */
};

struct variation stats_variation(struct numbers history);
