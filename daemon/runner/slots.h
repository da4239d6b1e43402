/* This machine's slots: threads that execute the jobs which it has been given. A hub and an agent
 * drive it alike: they compare what it holds with the queue, and pass on the orders that follow. */
#pragma once

#include "os/os.h"
#include "runner/host.h"

struct slots;

/* The callbacks run on a slot's thread. A `claim` is one of the "start" orders. */
struct slots_options {
    const struct host *host;
    int slots;
    /* Takes `progress`. Never called during a sample. */
    void (*progress)(void *context, const json_t *claim, json_t *progress);
    /* `result` is {"id", "attempt", "began_ms", "runs"}. The job counts as held until this returns.
     * It is not called for a job that slots_stop() cut short. */
    void (*finished)(void *context, json_t *result, const struct cancel_token *stopping);
    void *context;
};

struct slots *slots_create(const struct slots_options *options, struct error *error);
void slots_stop(struct slots *pool);
void slots_destroy(struct slots *pool);

/* These two may be called from any thread, and never wait for a job. */

/* [{"id", "attempt", "stopping"}] */
json_t *slots_dup_holding(struct slots *pool);
/* {"start": [{"id", "attempt", "settings", "cases"}], "stop": [{"id", "attempt"}]} */
void slots_obey(struct slots *pool, const json_t *orders);
