#include "model/alert.h"

const char *const alert_kind_names[] = {
    "", "job_failed", "change_points", "cases_lapsed", "machine_lost", "schedule_refused", NULL};

#define RECORD struct alert_failure
RECORD_TYPE(alert_failure_type, "AlertFailure", "Why a job failed on a machine.") = {
    FIELD(machine, NULLABLE), FIELD(error, NULLABLE), {0}};
#undef RECORD

#define RECORD struct alert_change
RECORD_TYPE(alert_change_type, "AlertChange", "A change point that is new.") = {
    FIELD(id, 0),
    FIELD(series_id, 0),
    FIELD(name, 0),
    FIELD(machine, 0),
    FIELD(ratio, NULLABLE),
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME),
    {0},
};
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
    NESTED(cases, FIELD_RECORDS, lapsed_case_type, OPTIONAL),
    {0},
};
#undef RECORD
