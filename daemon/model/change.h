/* Change points: the lasting steps in the history of a series. */
#pragma once

#include "model/findings.h"

/* A step in a metric whose steps are found only on request is not stored, and has no state. */
enum change_state { CHANGE_OPEN, CHANGE_ACKNOWLEDGED, CHANGE_NOT_STORED };

/* "Faster" stands for better in any metric. What an earlier release stored has neither. */
enum change_verdict { CHANGE_FASTER = 1, CHANGE_SLOWER };

struct change {
    const char *run_id; /* the first run after the step */
    int64_t time;
    double ratio; /* NaN after a level of 0 */
    struct differences conditions;
    const char *metric;
    enum change_verdict verdict;
    const char *last_good_run_id;
    /* It happened after the one time, and no later than the other. Noise widens that span. */
    int64_t earliest_at;
    int64_t latest_at;

    const char *project;
    const char *branch;
    const char *last_good_commit;
    const char *first_bad_commit;
    const char *last_good_url;
    const char *first_bad_url;

    /* Only a stored change point has the rest. */
    const char *id;
    const char *series_id;
    const char *name;
    const char *machine;
    const char *platform;
    int64_t acknowledged_at;
    enum change_state state;
    bool hidden;
    const char *alert_id;
    struct changes also_changed; /* in an alert: the series' other metrics that stepped with it */
};

/* Many series of one machine that stepped at the same time, and in the same direction. */
struct joint_step {
    const char *machine;
    enum change_verdict verdict;
    int64_t series_count;
    enum answer same_commit;
};
DEFINE_LIST(joint_steps, struct joint_step);

/* The times between which a series has gained or lost points. */
struct series_span {
    const char *series_id;
    int64_t from_ms;
    int64_t to_ms;
    bool has_its_changes; /* it was restored whole, with its change points */
};
DEFINE_LIST(series_spans, struct series_span);

bool changes_coincide(const struct change *a, const struct change *b);

/* The first three are views of a struct change. */
extern const struct record_type change_type, step_type, alert_change_type, joint_step_type,
    series_span_type;
extern const char *const change_state_names[];
extern const char *const change_verdict_names[];
