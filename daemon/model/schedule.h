/* A schedule is a spec that is submitted again and again. Each time is called a turn. */
#pragma once

#include "model/job.h"

enum time_zone { ZONE_UTC = 1, ZONE_LOCAL };
enum schedule_state { SCHEDULE_ACTIVE, SCHEDULE_PAUSED };

extern const char *const time_zone_names[];
extern const char *const schedule_state_names[];

/* Either a cron expression with its zone, or an interval. */
struct timing {
    const char *cron;
    enum time_zone timezone;
    int64_t interval_ns; /* NONE with cron */
};

struct schedule {
    const char *id;
    const char *name;
    struct timing timing;
    struct map spec;
    int64_t created_at;
    int64_t next_at; /* NONE while it is paused */
    int64_t turns_skipped;
    const char *error; /* why its latest turn made no job */

    /* The store works out the rest. */
    enum schedule_state state;
    const char *last_job_id;
    enum job_state last_job_state; /* meaningless without a last job */
    int64_t last_at;
};
DEFINE_LIST(schedules, struct schedule);

extern const struct record_type timing_type, schedule_type;
