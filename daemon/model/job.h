/* A job is a submitted spec, or an import. */
#pragma once

#include "model/plan.h"

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED };

extern const char *const job_state_names[];

/* A job on several machines is a parent, with one child for each. This is a child in brief. */
struct job_part {
    const char *id;
    const char *machine;
    enum job_state state;
    const char *error;
    struct progress progress;
    struct claims claims; /* none before its runs have come; clients see them in the parent */
};
DEFINE_LIST(job_parts, struct job_part);

extern const struct record_type job_part_type;

/* job.c says what each field means. Its runs are read separately. */
struct job {
    const char *id;
    enum job_state state;
    const char *name;
    const char *title;
    const char *platform;
    const char *source;
    const char *machine;
    const char *error;
    const char *parent;
    struct strings children;
    const char *schedule_id;
    int64_t created_at;
    int64_t started_at;
    int64_t finished_at;
    int64_t attempt;
    int64_t case_count;
    struct map spec;
    struct job_settings settings;
    struct strings notes;
    struct findings findings;
    struct progress progress;
    struct job_parts parts;
};
DEFINE_LIST(jobs, struct job);

extern const struct record_type job_type;

static inline bool job_state_is_final(enum job_state state)
{
    return state != JOB_QUEUED && state != JOB_RUNNING;
}

/* How a job ends, given its runs. */
struct job_outcome {
    enum job_state state;
    const char *error;
    int64_t samples;
};

struct job_outcome job_outcome_of(struct runs runs);
