/* The hub's view of its lab, shared by its threads. Every part is safe to use from any of them. */
#pragma once

#include "base/random.h"
#include "hub/heartbeats.h"
#include "os/ticker.h"
#include "runner/host.h"
#include "store/store.h"

struct lab {
    struct store *store;
    struct heartbeats *heartbeats;
    const struct host *host;
    struct id machine_id;
    struct strings platforms; /* the hub's own tags */
    struct map partitions;    /* from a tag to Slurm's PARTITION[:CONSTRAINT] */
    const char *url;          /* as others reach the hub, without a final slash; NULL if unknown */
    int64_t started_ns;
    int64_t lease_ns;
    int64_t offline_wait_ns;

    /* The first two are woken by every commit that changes a job or a machine. */
    struct ticker *dispatcher;
    struct ticker *slurm_jobs;
    struct ticker *scheduler;
    /* Tells the followers of a job that it has new progress. */
    void (*progressed)(void *context, const char *job_id);
    void *context;
};
