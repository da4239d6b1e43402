/* A plan is what a spec asks for, spelled out. The rest is what passes between the queue and the
 * machine that carries a plan out. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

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
    struct strings machines;
    enum machines_word machines_word;
    bool one_at_a_time;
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

extern const struct record_type job_settings_type;

void job_settings_set(struct arena *arena, struct job_settings *settings, const char *name,
                      struct value value);

struct plan {
    struct job_settings settings;
    struct planned_cases cases;
    struct strings notes;
    struct findings findings; /* not judged yet */
};

extern const struct record_type plan_type;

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
    struct live_progress *live; /* the hub sets this */
};

extern const struct record_type progress_type;

/* One try at a job. */
struct attempt {
    const char *id; /* the job's */
    int64_t number;
    bool stopping; /* its machine needs no order to stop it */
};
DEFINE_LIST(attempts, struct attempt);

extern const struct record_type attempt_type;

/* An attempt that a machine is to start. */
struct assignment {
    struct attempt attempt;
    const char *parent;
    struct job_settings settings;
    struct planned_cases cases;
};
DEFINE_LIST(assignments, struct assignment);

extern const struct record_type assignment_type;

/* The difference between the queue and the attempts that a machine holds. */
struct orders {
    struct assignments start;
    struct attempts stop;
};

extern const struct record_type orders_type;

/* What a machine hands in at the end of an attempt. */
struct job_result {
    struct attempt attempt;
    int64_t began_ms;    /* by the same clock as the runs' starts */
    struct runs runs;    /* one for each case */
    const char *failure; /* in place of the runs: ends the job with this text */
};

extern const struct record_type job_result_type;
