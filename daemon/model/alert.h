/* An alert is something that a person should hear about. */
#pragma once

#include "model/comparison.h"
#include "model/run.h"

enum alert_kind {
    ALERT_JOB_FAILED = 1,
    ALERT_CHANGE_POINTS,
    ALERT_CASES_LAPSED,
    ALERT_MACHINE_LOST,
    ALERT_SCHEDULE_REFUSED,
};

extern const char *const alert_kind_names[];

struct alert_failure {
    const char *machine;
    const char *error;
};
DEFINE_LIST(alert_failures, struct alert_failure);

struct alert_change {
    const char *id;
    const char *series_id;
    const char *name;
    const char *machine;
    double ratio;
    struct differences conditions;
};
DEFINE_LIST(alert_changes, struct alert_change);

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
    struct alert_changes changes;
    struct lapsed_cases cases;
};
DEFINE_LIST(alerts, struct alert);

extern const struct record_type alert_type, alert_subject_type, alert_failure_type,
    alert_change_type, lapsed_case_type;
