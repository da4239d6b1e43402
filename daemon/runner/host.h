/* What this machine offers to jobs. Fixed at start-up, so any thread may read it. */
#pragma once

#include "base/error.h"
#include "runtimes/runtimes.h"

struct file_cache;

struct host {
    json_t *targets;        /* name to directory */
    json_t *mounts;         /* name to where its file system was mounted at start-up */
    const char *own_target; /* the directory of one that is ours to make, or NULL */
    json_t *corpora;        /* name to directory, without the built-in `site` */
    struct runtimes *runtimes;
    int64_t quota_bytes; /* for test files, in each target */
    const char *lock_path;
};

/* The names that a spec may use, as spec_plan() wants them. */
json_t *host_names(const struct host *host);
/* What a hub needs to know: {"description": the machine with its targets, "runtimes": their states,
 * "offers": host_names() with "working_runtime"}. */
json_t *host_offers(const struct host *host);
/* Checks that every target is usable, and removes what a crash left there. */
int host_prepare_targets(struct host *host, struct error *error);
struct file_cache *host_open_target(const struct host *host, const char *name, struct error *error);
