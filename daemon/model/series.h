/* Results over time: series and their points, baselines, and alerts and figures for monitoring. */
#pragma once

#include "model/change.h"
#include "model/run.h"

/* The runs of one case on one machine, under one platform tag, project and branch. */
struct series {
    const char *id;
    const char *name;
    const char *machine;
    const char *platform;
    const char *project;
    const char *branch;
    struct bench_case bench;
    int64_t latest_at;
    double latest_median_ns;
    struct estimate *latest; /* only where that point has no time */
};
DEFINE_LIST(series_list, struct series);

/* A usable run of a series. */
struct point {
    const char *run_id;
    int64_t time;
    double median_ns;
    double ci_low_ns;
    double ci_high_ns;
    double value; /* these three are in the metric that was asked for */
    double ci_low;
    double ci_high;
    struct origin origin;
    const char *commit_url;
    const char *job; /* equal for the points of one job; clients do not see it */
};
DEFINE_LIST(points, struct point);

struct metric;

/* The points of a series in a span of time, both ends included. Lists go from old to new. */
struct point_range {
    const char *series_id;
    const struct metric *metric;
    int64_t from_ms;
    int64_t to_ms;
};

/* The first points of the jobs around a time. Their value may be NaN. */
struct point_window {
    struct points points;
    bool has_earlier; /* the series goes on past that end */
    bool has_later;
    struct point_range range; /* open at an end where the series does not go on */
};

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
    enum better better;
    struct strings metrics;
    int64_t runs_left_out;
    int64_t point_count;
    bool thinned;
    struct points points;
    /* One of these two has items that are not NULL. */
    struct changes stored_changes;
    struct changes unstored_changes;
};

struct baseline {
    const char *name;
    const char *project;
    const char *job_id;
    const char *title;
    int64_t pinned_at;
};
DEFINE_LIST(baselines, struct baseline);

/* The state of the lab in a few figures. */
struct gauges {
    struct figures jobs; /* by state */
    double queue_age_seconds;
    struct figures machines;    /* by state */
    struct figures machines_up; /* by name: 1 or 0 */
    int64_t open_changes;
    int64_t series_count;
    struct runs latest_runs; /* of the series that were measured last */
};

/* An alert is something that a person should hear about. */
enum alert_kind {
    ALERT_JOB_FAILED = 1,
    ALERT_CHANGE_POINTS,
    ALERT_CASES_LAPSED,
    ALERT_MACHINE_LOST,
    ALERT_SCHEDULE_REFUSED,
};

struct alert_failure {
    const char *machine;
    const char *error;
};
DEFINE_LIST(alert_failures, struct alert_failure);

/* A case that gave a usable run in a schedule's previous job, and none in its latest. */
struct lapsed_case {
    const char *name;
    const char *machine;
    enum run_state state;
    const char *reason;
};
DEFINE_LIST(lapsed_cases, struct lapsed_case);

/* The job or the schedule that an alert is about. */
struct alert_subject {
    const char *title;
    const char *job_id;
    const char *schedule_id;
};

/* The kind decides which of the facts are set. */
struct alert {
    const char *id;
    enum alert_kind kind;
    int64_t time;

    struct alert_subject *subject;
    const char *machine_id;
    const char *machine;
    const char *error;
    struct alert_failures failures;
    struct changes changes;
    struct joint_steps together;
    struct lapsed_cases cases;
};
DEFINE_LIST(alerts, struct alert);

extern const struct record_type series_type, point_type, series_history_type, baseline_type,
    alert_type, alert_subject_type, alert_failure_type, lapsed_case_type;
extern const char *const alert_kind_names[];

/* Series have either name, or both. */
struct branch {
    const char *project;
    const char *name;
};
DEFINE_LIST(branches, struct branch);

extern const struct record_type branch_type;
