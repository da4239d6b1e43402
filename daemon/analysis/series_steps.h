/* Finds the steps among the points of a series, and recognises those that were found before. All
 * lists of points are from old to new, and every point has a value. */
#pragma once

#include "model/series.h"

/* Steps are sought among the latest points only, so that a job costs the same in any history. */
enum { STEP_WINDOW = 1000 };

struct run_pair {
    const char *before;
    const char *after;
};

struct found_step {
    struct change change; /* without its conditions */
    /* The runs to compare for the cause: those next to the step, and then those a little further
     * away, since noise may put a step a point or two from its cause. */
    struct run_pair around[2];
    int64_t earliest; /* a known step between these times may be the same one */
    int64_t latest;
};
DEFINE_LIST(found_steps, struct found_step);

/* The first point of each job. Runs of one job share its conditions, so they count as one. */
struct points points_one_per_job(struct arena *arena, struct points points);
struct numbers points_values(struct arena *arena, struct points points);

/* `window` has the latest STEP_WINDOW points, or all of them. */
struct found_steps series_find_steps(struct arena *arena, struct points window);
/* Gives each step the id of the nearest known change in the same direction, if one is near enough.
 * Returns the ids of the known changes that should have been found again, and were not. */
struct strings series_carry_ids(struct arena *arena, struct points window, struct found_steps steps,
                                struct changes known);
