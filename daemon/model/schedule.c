#include "model/schedule.h"

const char *const time_zone_names[] = {"", "UTC", "local", NULL};
const char *const schedule_state_names[] = {"active", "paused", NULL};
/* The states of a job, and then null. */
static const char *const last_job_state_names[] = {"queued",    "running", "done", "failed",
                                                   "cancelled", "",        NULL};

#define RECORD struct timing
RECORD_TYPE(timing_type, "Timing", "When a schedule's turns come.") = {
    FIELD(cron, OPTIONAL),
    CHOICE(timezone, time_zone_names, OPTIONAL),
    FIELD_NAMED("interval", interval_ns, OPTIONAL | AS_DURATION),
    {0},
};
#undef RECORD

#define RECORD struct schedule
RECORD_TYPE(schedule_type, "Schedule", "A spec that is submitted again and again.") = {
    FIELD(id, 0),
    FIELD(name, NULLABLE),
    CHOICE(state, schedule_state_names, 0),
    NESTED(timing, FIELD_RECORD, timing_type, IN_DOCUMENT),
    FIELD_NAMED("cron", timing.cron, NULLABLE),
    CHOICE_NAMED("timezone", timing.timezone, time_zone_names, NULLABLE),
    FIELD_NAMED("interval", timing.interval_ns, NULLABLE | AS_DURATION),
    FIELD(spec, 0),
    FIELD(created_at, AS_TIME),
    FIELD(next_at, NULLABLE | AS_TIME),
    FIELD(turns_skipped, 0),
    FIELD(error, NULLABLE, "Why its latest turn made no job."),
    FIELD(last_job_id, NULLABLE),
    CHOICE(last_job_state, last_job_state_names, NULLABLE),
    FIELD(last_at, NULLABLE | AS_TIME),
    {0},
};
#undef RECORD
