#include "model/alert.h"

const char *const alert_kind_names[] = {
    "", "job_failed", "change_points", "cases_lapsed", "machine_lost", "schedule_refused", NULL};

#define RECORD struct alert_failure
static const struct field failure_fields[] = {
    FIELD(machine, NULLABLE), FIELD(error, NULLABLE), {0}};
RECORD_TYPE(alert_failure_type, failure_fields, "AlertFailure", "Why a job failed on a machine.");
#undef RECORD

#define RECORD struct alert_change
static const struct field change_fields[] = {
    FIELD(id, 0),
    FIELD(series_id, 0),
    FIELD(name, 0),
    FIELD(machine, 0),
    FIELD(ratio, NULLABLE),
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME),
    {0},
};
RECORD_TYPE(alert_change_type, change_fields, "AlertChange", "A change point that is new.");
#undef RECORD

#define RECORD struct lapsed_case
static const struct field lapsed_fields[] = {FIELD(name, 0),
                                             FIELD(machine, 0),
                                             CHOICE(state, run_state_names, 0),
                                             FIELD(reason, NULLABLE),
                                             {0}};
RECORD_TYPE(lapsed_case_type, lapsed_fields, "LapsedCase", "A case that no longer gives runs.");
#undef RECORD

#define RECORD struct alert_subject
static const struct field subject_fields[] = {
    FIELD(title, 0), FIELD(job_id, OPTIONAL), FIELD(schedule_id, NULLABLE), {0}};
RECORD_TYPE(alert_subject_type, subject_fields, "AlertSubject", "What an alert is about.");
#undef RECORD

/* The store keeps the first three in columns, and the rest in one document. */
#define RECORD struct alert
static const struct field alert_fields[] = {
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
RECORD_TYPE(alert_type, alert_fields, "Alert",
            "Something that the webhooks are told. Its other members depend on its kind.");
#undef RECORD
