/* Stretches of a series by their extremes. The stored ones are only a short cut: whatever they do
 * not cover is read from the runs. */
#pragma once

#include "base/json.h"

struct db;

struct point {
    int64_t time;
    int64_t seq; /* of its run; 0 for none */
    double value;
};

struct stretch {
    int64_t first_at;
    int64_t last_at;
    int64_t points;
    struct point lowest;
    struct point highest;
};

/* Adds a later stretch to `whole`, which starts zeroed. */
void stretch_extend(struct stretch *whole, const struct stretch *part);

typedef void stretch_visitor(void *context, const struct stretch *stretch);

/* Both take :id, :metric, :from and :to as `parameters`, and go from old to new. This one gives
 * each point alone. */
void blocks_each_point(struct db *db, const json_t *parameters, stretch_visitor *visit,
                       void *context);
/* This one gives stored blocks where it can. */
void blocks_each(struct db *db, const json_t *parameters, stretch_visitor *visit, void *context);
/* Stores the blocks that the series has points for by now. */
void blocks_extend(struct db *db, const char *series_id);

#define POINTS_PER_BLOCK 32

/* For the files of store/: SQL with those parameters. */
#define OF_SERIES "series_seq = (SELECT seq FROM series WHERE id = :id)"
#define METRIC_VALUE "iif(:metric = 'time', median_ns, metrics ->> :metric)"
#define POINTS_IN_RANGE                                                                            \
    " FROM runs INDEXED BY runs_as_points WHERE " OF_SERIES " AND usable"                          \
    " AND started_at BETWEEN :from AND :to"
