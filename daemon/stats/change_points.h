/* Steps in a history of positive values, found on a logarithmic scale.
 *
 * A Hampel filter takes out spikes of one or two points. Seeded binary segmentation (Kovács, Li,
 * Bühlmann and Munk, 2023) proposes steps by their CUSUM. Those are then pruned against the noise
 * that is left around the fitted levels, with allowance for its correlation from run to run. */
#pragma once

#include "stats/samples.h"

struct change_point {
    size_t index; /* of the first value after the step */
    double ratio; /* the median after over the median before */
};

struct change_points {
    struct change_point *points; /* in order; the caller frees them */
    size_t count;
};

struct change_points stats_find_change_points(struct samples history);

/* How much the logarithm varies from one value to another, apart from lasting steps. */
struct variation {
    double deviation;
    double freedom; /* 0 when the history is too short to tell */
};

struct variation stats_variation(struct samples history);
