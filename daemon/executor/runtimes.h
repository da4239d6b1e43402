/* The programs that execute cases, and what each can do on this machine. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct runtimes;

/* Fails when the native worker does not answer. */
struct runtimes *runtimes_create(const char *worker_path, struct error *error);
void runtimes_destroy(struct runtimes *runtimes);

json_t *runtimes_names(const struct runtimes *runtimes);
/* The arguments that start a runtime's worker, as a list of strings. */
json_t *runtimes_command(const struct runtimes *runtimes, const char *name);
/* {"name", "available", "reason", "version", "versions", "unavailable"} for each, as last seen. */
json_t *runtimes_describe(struct runtimes *runtimes);
/* Why a described runtime cannot run a workload's strategy, or NULL. */
const char *runtime_obstacle(const json_t *description, const char *workload, const char *strategy);
/* The same for a case, into `reason`; returns whether there is an obstacle. */
bool runtimes_refuse(struct runtimes *runtimes, const json_t *settings, struct error *reason);
