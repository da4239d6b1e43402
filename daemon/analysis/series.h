/* Picks the values from the points of a series, and thins it for a chart. Points and blocks are
 * given from old to new, and every point has a value. */
#pragma once

#include "model/series.h"

/* The first point of each job. Runs of one job share its conditions, so they count as one. */
struct points points_one_per_job(struct arena *arena, struct points points);
struct numbers points_values(struct arena *arena, struct points points);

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
