#include "model/change.h"

const char *const change_state_names[] = {"open", "acknowledged", "", NULL};
const char *const change_verdict_names[] = {"", "faster", "slower", NULL};

bool changes_coincide(const struct change *a, const struct change *b)
{
    return a->time == b->time || (a->earliest_at < b->latest_at && b->earliest_at < a->latest_at);
}

#define RECORD struct change
#define RATIO_FIELD                                                                                \
    FIELD(ratio, NULLABLE, "The median after the step over the median before it. Null after 0.")
#define CONDITIONS_FIELD                                                                           \
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME, "What changed with it.")
#define METRIC_FIELDS                                                                              \
    FIELD(metric, NULLABLE),                                                                       \
        CHOICE(verdict, change_verdict_names, NULLABLE, "`faster` is better, in any metric.")
#define ORIGIN_FIELDS                                                                              \
    FIELD(project, NULLABLE), FIELD(branch, NULLABLE),                                             \
        FIELD(last_good_commit, NULLABLE, "Of the last run before the step."),                     \
        FIELD(first_bad_commit, NULLABLE, "Of the first run after the step."),                     \
        FIELD(last_good_url, NULLABLE), FIELD(first_bad_url, NULLABLE)
#define STEP_FIELDS                                                                                \
    FIELD(run_id, 0, "The first run after the step."), FIELD(time, AS_TIME), RATIO_FIELD,          \
        CONDITIONS_FIELD, METRIC_FIELDS, FIELD(last_good_run_id, NULLABLE), ORIGIN_FIELDS

RECORD_TYPE(step_type, "Step",
            "A step in a metric other than time. Only one that is stored has an id.") = {
    STEP_FIELDS,
    FIELD(id, OPTIONAL),
    CHOICE(state, change_state_names, OPTIONAL),
    FIELD(acknowledged_at, AS_TIME | OPTIONAL),
    {0},
};

RECORD_TYPE(change_type, "Change", "A step in a series; `run_id` is the first run after it.") = {
    FIELD(id, 0),
    CHOICE(state, change_state_names, 0),
    FIELD(series_id, 0),
    FIELD(name, 0, "Of the series."),
    FIELD(machine, 0),
    FIELD(platform, NULLABLE),
    STEP_FIELDS,
    FIELD(acknowledged_at, AS_TIME | NULLABLE),
    FIELD(hidden, OPTIONAL, "It is no longer found, and lists leave it out."),
    FIELD(earliest_at, IN_DOCUMENT),
    FIELD(latest_at, IN_DOCUMENT),
    FIELD(alert_id, IN_DOCUMENT | OPTIONAL),
    {0},
};

PRIVATE_RECORD_TYPE(other_metric_type, "AlertMetric", "Another metric that stepped too.") = {
    FIELD(id, 0), METRIC_FIELDS, RATIO_FIELD, {0}};

RECORD_TYPE(alert_change_type, "AlertChange", "A change point that is new.") = {
    FIELD(id, 0),
    FIELD(series_id, 0),
    FIELD(name, 0),
    FIELD(machine, 0),
    RATIO_FIELD,
    CONDITIONS_FIELD,
    FIELD(run_id, NULLABLE, "The first run after the step."),
    METRIC_FIELDS,
    ORIGIN_FIELDS,
    NESTED(also_changed, FIELD_RECORDS, other_metric_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct joint_step
RECORD_TYPE(joint_step_type, "JointStep", "Many series of one machine that stepped together.") = {
    FIELD(machine, 0),
    CHOICE(verdict, change_verdict_names, 0),
    FIELD(series_count, 0, "With those that have moved, but not yet for long enough."),
    FIELD(same_commit, NULLABLE, "True points to the machine. Null when there are no commits."),
    {0},
};
#undef RECORD

#define RECORD struct series_span
RECORD_TYPE(series_span_type, NULL, NULL) = {
    FIELD(series_id, 0), FIELD(from_ms, 0), FIELD(to_ms, 0), FIELD(has_its_changes, 0), {0}};
#undef RECORD
