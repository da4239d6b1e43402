/* Jobs, their plans and schedules, and what passes between the queue and a machine. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

/* With `samples: auto`, whatever the budget. Fewer could give no verdict among many cases. */
enum { MIN_AUTO_SAMPLES = 10 };

enum samples_word { SAMPLES_AUTO = 1 };
enum machines_word { MACHINES_ALL = 1 };

/* spec/settings.c has the meaning, the bounds and the default of each. */
struct job_settings {
    struct map settings; /* all of them, in stored form; change it with job_settings_set() */
    const char *preset;
    double scale;
    const char *name;
    struct map meta;
    const char *platform;
    struct origin origin;
    struct strings machines;
    enum machines_word machines_word;
    bool one_at_a_time;
    bool together;
    bool profile;
    int64_t samples; /* 0 with SAMPLES_AUTO */
    enum samples_word samples_word;
    double precision_percent;
    int64_t time_budget_ns;
    int64_t timeout_ns;
    int64_t max_duration_ns;
    int64_t memory_limit; /* 0 when it is left to the machine */
    bool exclusive;
    int64_t priority;
    int64_t seed;
};

void job_settings_set(struct arena *arena, struct job_settings *settings, const char *name,
                      struct value value);

/* What a spec asks for, spelled out. */
struct plan {
    struct job_settings settings;
    struct planned_cases cases;
    struct strings notes;
    struct findings findings; /* not judged yet */
};

/* What a reply about a running job has even when it is null. */
struct live_progress {
    const char *case_name;
};

struct progress {
    const char *phase;
    int64_t samples_done;
    int64_t samples_total;
    const char *case_name;
    int64_t remaining_ms;
    int64_t written_bytes;
    int64_t to_write_bytes;
    int64_t estimated_end_at;
    const char *waits_for;
    struct bisection *bisection; /* so far, and without its list of commits */
    struct live_progress *live;  /* the hub sets this */
};

/* One try at a job. */
struct attempt {
    const char *id; /* the job's */
    int64_t number;
    bool stopping; /* its machine needs no order to stop it */
};
DEFINE_LIST(attempts, struct attempt);

/* An attempt that a machine is to start. */
struct assignment {
    struct attempt attempt;
    const char *parent;
    struct job_settings settings;
    struct planned_cases cases;
    struct bisection *bisection; /* with it, the cases are the good commit and the bad one */
};
DEFINE_LIST(assignments, struct assignment);

/* The machines of a job with `together` wait for each other at numbered steps. */
struct arrival {
    struct attempt attempt;
    int64_t step; /* from 1 on; 0 only times the way to the hub */
    bool absent;  /* it cannot go on with the present case */
    int64_t round_trip_ns;
};

/* When a machine goes on from a step. */
struct group_start {
    int64_t time_ns; /* on its own steady clock */
    int64_t uncertainty_ns;
    const char *absent; /* a machine that cannot go on, or NULL */
    bool ended;         /* that holds for the whole job, and not only for the case */
};

/* The difference between the queue and the attempts that a machine holds. */
struct orders {
    struct assignments start;
    struct attempts stop;
};

/* What a machine hands in at the end of an attempt. */
struct job_result {
    struct attempt attempt;
    int64_t began_ms;    /* by the same clock as the runs' starts */
    struct runs runs;    /* one for each case, or for each result that a case printed */
    const char *failure; /* in place of the runs: ends the job with this text */
    struct bisection *bisection;
};

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED };

/* A job on several machines is a parent, with one child for each. This is a child in brief. */
struct job_part {
    const char *id;
    const char *machine;
    enum job_state state;
    bool partly_done;
    const char *error;
    struct progress progress;
    struct claims claims; /* none before its runs have come; clients see them in the parent */
};
DEFINE_LIST(job_parts, struct job_part);

/* A submitted spec, or an import. job.c explains each field. Its runs are read separately. */
struct job {
    const char *id;
    enum job_state state;
    bool partly_done;
    const char *name;
    const char *title;
    const char *platform;
    const char *commit_url;
    const char *source;
    const char *machine;
    const char *error;
    const char *parent;
    struct strings children;
    struct strings machines;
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

static inline bool job_state_is_final(enum job_state state)
{
    return state != JOB_QUEUED && state != JOB_RUNNING;
}

/* Whether it is done on every machine, and all its claims hold. */
bool job_meets_its_claims(const struct job *job);

/* What its cases run of the commit, which is one of theirs or of its bisection. Otherwise NULL. */
const struct code *assignment_find_code(const struct assignment *job, const char *commit);

/* How a job ends, given its runs. */
struct job_outcome {
    enum job_state state;
    const char *error;
    int64_t samples;
};

struct job_outcome job_outcome_of(struct runs runs);

enum time_zone { ZONE_UTC = 1, ZONE_LOCAL };
enum schedule_state { SCHEDULE_ACTIVE, SCHEDULE_PAUSED };

/* Either a cron expression with its zone, or an interval. */
struct timing {
    const char *cron;
    enum time_zone timezone;
    int64_t interval_ns; /* NONE with cron */
};

/* A spec that is submitted again and again. Each time is called a turn. */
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
    bool last_job_partly_done;
    int64_t last_at;
};
DEFINE_LIST(schedules, struct schedule);

extern const struct record_type job_settings_type, plan_type, progress_type, attempt_type,
    arrival_type, group_start_type, assignment_type, orders_type, job_result_type, job_part_type,
    job_type, timing_type, schedule_type;
extern const char *const job_state_names[];
extern const char *const schedule_state_names[];
