/* Finds the steps among the points of a series, and thins it for a chart. Points and blocks are
 * given from old to new, and every point has a value. */
#pragma once

#include "model/series.h"

/* Steps are sought among the latest points only, so that a job costs the same in any history. */
enum { STEP_WINDOW = 1000 };

struct run_id_pair {
    const char *before;
    const char *after;
};

struct found_step {
    struct change change; /* without its conditions */
    /* The runs to compare for the cause: those next to the step, and then those a little further
     * away, since noise may put a step a point or two from its cause. */
    struct run_id_pair around[2];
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

enum { POINTS_PER_BLOCK = 32 };

/* Thins a long series for a chart. The time is cut into equal spans, and each keeps its lowest and
 * its highest point, so that no spike is lost. Blocks of points are summed up in advance, so that
 * this need not read every point. */
struct thinning {
    struct arena *arena;
    int64_t spans;
    int64_t start;
    double spans_per_ms;
    int64_t span;       /* the number of the present one */
    struct block block; /* what it holds so far */
    struct extremes kept;
    int64_t points; /* in the spans that have ended */
};

/* Keeps at most `max_points`, which is at least 4. The first and last points are among them. */
struct thinning thinning_begin(struct arena *arena, struct extreme first, struct extreme last,
                               int64_t max_points);
/* With more points than this, blocks are fine enough to stand in for them. */
int64_t thinning_max_single_points(const struct thinning *thinning);
/* A block_visitor. */
void thinning_add(void *thinning, const struct block *block);
/* Gives the points to keep, in no order and perhaps twice. */
struct extremes thinning_end(struct thinning *thinning);

/* It starts zeroed, except for the arena. */
struct block_builder {
    struct arena *arena;
    struct block open;
    struct blocks complete;
};

/* A block_visitor for single points. */
void block_builder_add(void *builder, const struct block *point);
