/* What this machine offers to jobs. Fixed at start-up, so any thread may read it. */
#pragma once

#include "base/error.h"
#include "executor/runtimes.h"

struct host {
    json_t *targets; /* name to directory */
    json_t *corpora; /* likewise, without the built-in `site` */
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
int host_tidy_targets(const struct host *host, struct error *error);
