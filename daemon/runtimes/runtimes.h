/* The programs that execute cases, and what each can do on this machine. Safe on any thread.
 *
 * A runtime is asked again only when its program or the npm packages have changed, so that
 * installing one needs no restart and a request seldom starts a process beside a sample. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct runtimes;

struct runtime_paths {
    const char *helper_directory; /* holds benchd-worker, benchd-go and node/ */
    const char *worker;           /* optional: another benchd-worker */
    const json_t *nodes;          /* name to a Node.js program */
};

/* Fails when the native worker does not answer. */
struct runtimes *runtimes_create(const struct runtime_paths *paths, struct error *error);
void runtimes_destroy(struct runtimes *runtimes);

json_t *runtimes_names(const struct runtimes *runtimes);
/* The arguments that start a runtime's worker, as a list of strings. */
json_t *runtimes_command(const struct runtimes *runtimes, const char *name);
/* {"name", "available", "reason", "version", "versions", "unavailable"} for each. */
json_t *runtimes_describe(struct runtimes *runtimes);
/* Why a described runtime cannot run a workload's strategy, or NULL. */
const char *runtime_obstacle(const json_t *description, const char *workload, const char *strategy);
/* The same for a case, into `reason`; returns whether there is an obstacle. */
bool runtimes_refuse(struct runtimes *runtimes, const json_t *settings, struct error *reason);
