/* This machine's slots: threads that execute the jobs which it has been given. A hub and an agent
 * drive it alike: they compare what it holds with the queue, and pass on the orders that follow. */
#pragma once

#include "base/halt.h"
#include "executor/host.h"

struct pool;

/* The callbacks run on a slot's thread. A `claim` is one of the "start" orders. */
struct pool_options {
    const struct host *host;
    int slots;
    /* Takes `progress`. Never called during a sample. */
    void (*progress)(void *context, const json_t *claim, json_t *progress);
    /* `result` is {"id", "attempt", "began_ms", "runs"}. The job counts as held until this returns.
     * It is not called for a job that pool_stop() cut short. */
    void (*finished)(void *context, json_t *result, const struct halt *stopping);
    void *context;
};

struct pool *pool_create(const struct pool_options *options, struct error *error);
void pool_stop(struct pool *pool);
void pool_destroy(struct pool *pool);

/* These two may be called from any thread, and never wait for a job. */

/* [{"id", "attempt", "stopping"}] */
json_t *pool_dup_holding(struct pool *pool);
/* {"start": [{"id", "attempt", "settings", "cases"}], "stop": [{"id", "attempt"}]} */
void pool_obey(struct pool *pool, const json_t *orders);
