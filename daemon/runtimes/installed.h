/* The runtimes of this machine, and what each can do here. Safe on any thread.
 *
 * A runtime is asked again only when its program or its packages have changed. So installing one
 * needs no restart, and a request seldom starts a process beside a sample. */
#pragma once

#include "runtimes/runtime.h"

struct runtimes;

/* These must outlive the runtimes. */
struct runtime_paths {
    const char *helper_directory; /* holds benchd-worker and the other runners */
    const char *worker;           /* optional: another benchd-worker */
    struct map configured;        /* from --runtime: a name to its program */
};

struct runtimes *runtimes_create(const struct runtime_paths *paths, struct error *error);
/* Asks each what it can do. Fails when the native worker does not answer. */
int runtimes_check(struct runtimes *runtimes, struct error *error);
void runtimes_destroy(struct runtimes *runtimes);

struct strings runtimes_names(struct arena *arena, const struct runtimes *runtimes);
/* As in struct offers. */
struct map runtimes_kinds(struct arena *arena, const struct runtimes *runtimes);
/* The arguments that start a runtime's worker. */
struct strings runtimes_command(struct arena *arena, const struct runtimes *runtimes,
                                const char *name);
/* The same for a sample that perf watches. */
struct strings runtimes_profiled_command(struct arena *arena, const struct runtimes *runtimes,
                                         const char *name);
/* NULL when this machine has no runtime of that name. */
const struct runtime_status *runtimes_status(struct arena *arena, struct runtimes *runtimes,
                                             const char *name);
/* From now on the runtime of that name is not asked. The status is not copied. */
void runtimes_assume(struct runtimes *runtimes, const struct runtime_status *status);
struct runtime_statuses runtimes_describe(struct arena *arena, struct runtimes *runtimes);
