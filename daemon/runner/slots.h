/* This machine's slots: threads that run the jobs which it has been given. A hub and an agent drive
 * them alike. They compare what the slots hold with the queue, and pass on the orders that follow.
 */
#pragma once

#include "model/plan.h"
#include "runner/host.h"

struct slots;

/* The callbacks run on a slot's thread, and must copy what they keep. */
struct slots_options {
    const struct host *host;
    int count;
    /* Never called during a sample. */
    void (*progress)(void *context, const struct assignment *assignment,
                     const struct progress *progress);
    /* The job counts as held until this returns. It is not called for a job that slots_stop() cut
     * short. */
    void (*finished)(void *context, const struct job_result *result,
                     const struct cancel_token *stopping);
    void *context;
};

struct slots *slots_create(const struct slots_options *options, struct error *error);
void slots_stop(struct slots *slots);
/* Accepts NULL. */
void slots_destroy(struct slots *slots);

/* These two may be called from any thread, and never wait for a job. */
struct attempts slots_holding(struct arena *arena, struct slots *slots);
void slots_obey(struct slots *slots, const struct orders *orders);
