/* This machine's slots: threads that claim a job, execute it and hand in its runs. */
#pragma once

#include "executor/host.h"
#include "store/store.h"

struct pool;

struct pool_options {
    struct store *store;
    const struct host *host;
    const char *machine_id;
    int slots;
    /* Called from a slot's thread when a job has new progress, or has ended. */
    void (*changed)(void *context, const char *job_id, bool ended);
    void *context;
};

struct pool *pool_create(const struct pool_options *options, struct error *error);
/* Stops the running jobs and puts them back in the queue. */
void pool_stop(struct pool *pool);
void pool_destroy(struct pool *pool);

/* The rest may be called from any thread, and never wait for the database. */

/* Says that the queue has changed. */
void pool_wake(struct pool *pool);
/* For a job that queue_cancel() has marked. */
void pool_cancel(struct pool *pool, const char *job_id);
/* NULL for a job that is not running here. */
json_t *pool_dup_progress(struct pool *pool, const char *job_id);
