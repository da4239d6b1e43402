#include "model/series.h"

#define RECORD struct series
RECORD_TYPE(series_type, "SeriesSummary", "A series without its points.") = {
    FIELD(id, 0),
    FIELD(name, 0),
    FIELD(machine, 0),
    FIELD(platform, NULLABLE),
    FIELD(project, NULLABLE),
    FIELD(branch, NULLABLE),
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, NULLABLE),
    FIELD(latest_at, AS_TIME | NULLABLE, "The time of its latest point."),
    FIELD(latest_median_ns, NULLABLE),
    NESTED(latest, FIELD_POINTER, estimate_type, OPTIONAL,
           "Where that point has no time: its main metric."),
    {0},
};
#undef RECORD

#define RECORD struct point
RECORD_TYPE(point_type, "Point", "One run of a series.") = {
    FIELD(run_id, 0),
    FIELD(time, AS_TIME),
    FIELD(median_ns, NULLABLE),
    FIELD(ci_low_ns, NULLABLE),
    FIELD(ci_high_ns, NULLABLE),
    FIELD(value, NULLABLE, "The median of the metric that was asked for."),
    FIELD(ci_low, NULLABLE, "The 95% interval of `value`."),
    FIELD(ci_high, NULLABLE),
    NESTED(origin, FIELD_EMBEDDED, origin_type, 0),
    FIELD(commit_url, NULLABLE),
    FIELD(job, IN_DOCUMENT),
    {0},
};
#undef RECORD

#define RECORD struct series_history
RECORD_TYPE(series_history_type, "Series",
            "The runs of one case on one machine, under one platform tag, project and branch.") = {
    NESTED(series, FIELD_EMBEDDED, series_type, 0),
    FIELD(metric, 0),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    FIELD(metrics, 0, "The metrics that its latest point has."),
    FIELD(runs_left_out, 0, "Runs that failed, were disturbed, or missed their cache state."),
    FIELD(point_count, 0, "Before thinning."),
    FIELD(thinned, 0, "Only the lowest and the highest points of each span of time are given."),
    NESTED(points, FIELD_RECORDS, point_type, 0),
    NESTED_NAMED("change_points", stored_changes, FIELD_RECORDS, change_type, OPTIONAL),
    NESTED_NAMED("change_points", unstored_changes, FIELD_RECORDS, step_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct baseline
RECORD_TYPE(baseline_type, "Baseline", "A job under a name.") = {
    FIELD(name, 0),  FIELD(project, NULLABLE),  FIELD(job_id, 0),
    FIELD(title, 0), FIELD(pinned_at, AS_TIME), {0},
};
#undef RECORD

const char *const alert_kind_names[] = {
    "", "job_failed", "change_points", "cases_lapsed", "machine_lost", "schedule_refused", NULL};

#define RECORD struct alert_failure
RECORD_TYPE(alert_failure_type, "AlertFailure", "Why a job failed on a machine.") = {
    FIELD(machine, NULLABLE), FIELD(error, NULLABLE), {0}};
#undef RECORD

#define RECORD struct lapsed_case
RECORD_TYPE(lapsed_case_type, "LapsedCase",
            "A case that no longer gives runs.") = {FIELD(name, 0),
                                                    FIELD(machine, 0),
                                                    CHOICE(state, run_state_names, 0),
                                                    FIELD(reason, NULLABLE),
                                                    {0}};
#undef RECORD

#define RECORD struct alert_subject
RECORD_TYPE(alert_subject_type, "AlertSubject", "What an alert is about.") = {
    FIELD(title, 0), FIELD(job_id, OPTIONAL), FIELD(schedule_id, NULLABLE), {0}};
#undef RECORD

/* The store keeps the first three in columns, and the rest in one document. */
#define RECORD struct alert
RECORD_TYPE(alert_type, "Alert",
            "Something that the webhooks are told. Its other members depend on its kind.") = {
    FIELD(id, IN_REPLY),
    CHOICE(kind, alert_kind_names, IN_REPLY),
    FIELD(time, IN_REPLY | AS_TIME),
    NESTED(subject, FIELD_POINTER, alert_subject_type, INLINE),
    FIELD(machine_id, OPTIONAL),
    FIELD(machine, OPTIONAL),
    FIELD(error, OPTIONAL),
    NESTED(failures, FIELD_RECORDS, alert_failure_type, OPTIONAL),
    NESTED(changes, FIELD_RECORDS, alert_change_type, OPTIONAL),
    NESTED(together, FIELD_RECORDS, joint_step_type, OPTIONAL),
    NESTED(cases, FIELD_RECORDS, lapsed_case_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct branch
RECORD_TYPE(branch_type, "Branch", "A branch of a project. Either name may be missing.") = {
    FIELD(project, NULLABLE),
    FIELD(name, NULLABLE),
    {0},
};
#undef RECORD
