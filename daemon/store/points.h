/* The points of a series, thinned for a chart. */
#pragma once

#include "base/json.h"

struct db;

struct points_request {
    const char *metric;
    int64_t from_ms;
    int64_t to_ms;
    int64_t most; /* at least 4 */
};

/* Sets "points", "point_count" and "thinned" of a series. Past `most` points, the time is cut into
 * equal spans and each keeps its lowest and its highest, so that no spike is lost. */
void points_add(struct db *db, json_t *series, const struct points_request *request);
