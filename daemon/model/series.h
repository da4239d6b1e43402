/* Results over time: series and their points, baselines, and the figures for monitoring. */
#pragma once

#include "model/case.h"
#include "model/change.h"

/* The runs of one case on one machine under one platform tag. */
struct series {
    const char *id;
    const char *name;
    const char *machine;
    const char *platform;
    struct bench_case bench;
    int64_t latest_at;
    double latest_median_ns;
};
DEFINE_LIST(series_list, struct series);

extern const struct record_type series_type;

/* A usable run of a series. */
struct point {
    const char *run_id;
    int64_t time;
    double median_ns;
    double ci_low_ns;
    double ci_high_ns;
    double value;    /* in the metric that was asked for */
    const char *job; /* equal for the points of one job; clients do not see it */
};
DEFINE_LIST(points, struct point);

extern const struct record_type point_type;

/* A point as thinning sees it. */
struct extreme {
    int64_t time;
    int64_t seq; /* of its run; 0 when there is no point with a value */
    double value;
};
DEFINE_LIST(extremes, struct extreme);

/* Consecutive points, of which only the lowest and the highest are known. */
struct block {
    int64_t first_at;
    int64_t last_at;
    int64_t points;
    struct extreme lowest;
    struct extreme highest;
};
DEFINE_LIST(blocks, struct block);

typedef void block_visitor(void *context, const struct block *block);

struct series_history {
    struct series series;
    const char *metric;
    const char *unit;
    int64_t runs_left_out;
    int64_t point_count;
    bool thinned;
    struct points points;
    /* One of these two has items that are not NULL. */
    struct changes stored_changes;
    struct changes unstored_changes;
};

extern const struct record_type series_history_type;

struct baseline {
    const char *name;
    const char *job_id;
    const char *title;
    int64_t pinned_at;
};
DEFINE_LIST(baselines, struct baseline);

extern const struct record_type baseline_type;

/* The state of the lab in a few figures. */
struct gauges {
    struct figures jobs; /* by state */
    double queue_age_seconds;
    struct figures machines;    /* by state */
    struct figures machines_up; /* by name: 1 or 0 */
    int64_t open_changes;
    int64_t series_count;
    struct series_list latest_series;
};
