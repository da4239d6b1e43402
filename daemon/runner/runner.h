/* Runs jobs on this machine, and estimates what they take. It knows neither the store nor HTTP. */
#pragma once

#include "model/job.h"
#include "runner/host.h"

/* This machine's slots: threads that run the jobs which it has been given. A hub and an agent drive
 * them alike: they compare what the slots hold with the queue, and pass on the orders. */
struct slots;

/* The callbacks run on a slot's thread, and must copy what they keep. */
struct slots_options {
    const struct host *host;
    int count;
    /* Never called during a sample. */
    void (*progress)(void *context, const struct assignment *assignment,
                     const struct progress *progress);
    /* The job counts as held until this returns. It is not called for a job that slots_destroy()
     * cut short. */
    void (*finished)(void *context, const struct job_result *result,
                     const struct cancel_token *stopping);
    /* Blocks until all machines of the job's group have arrived, or until `cancel` is due. */
    struct group_start (*meet)(void *context, struct arena *arena, struct arrival arrival,
                               const struct cancel_token *cancel);
    /* Writes the files of a commit of the job as a tar archive. */
    int (*fetch)(void *context, const struct assignment *job, const char *commit, const char *path,
                 const struct cancel_token *cancel, struct error *error);
    void *context;
};

struct slots *slots_create(const struct slots_options *options, struct error *error);
/* Cancels the jobs that run, and waits for their threads. Accepts NULL. */
void slots_destroy(struct slots *slots);

/* These two may be called from any thread, and never wait for a job. */
struct attempts slots_holding(struct arena *arena, struct slots *slots);
void slots_obey(struct slots *slots, const struct orders *orders);

enum time_basis { BASIS_NONE, BASIS_HISTORY, BASIS_GUESS };

struct case_estimate {
    struct planned_case planned;
    double memory_bytes;
    double iteration_ns;
    enum time_basis time_basis;
};

/* A figure that only the machine itself could tell is NaN. */
struct plan_estimate {
    int64_t case_count;
    int64_t machine_count;
    DEFINE_LIST(case_estimates, struct case_estimate) cases;
    struct strings notes;
    double duration_ms;
    enum time_basis time_basis;
    double memory_bytes;
    double disk_bytes;
    double disk_write_bytes;
    struct map spec; /* only when it was translated from another tool's job */
};

extern const struct record_type plan_estimate_type;

/* `medians` has each case's latest time. Where it is NaN or missing, a guess stands in. */
struct plan_estimate estimate_plan(struct arena *arena, const struct plan *plan,
                                   struct numbers medians);
