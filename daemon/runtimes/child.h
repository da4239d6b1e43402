/* The daemon's end of docs/worker-protocol.md: one request to one new process, under limits. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "os/os.h"
#include "runner/noise.h"

struct child_task {
    const json_t *command;
    const json_t *variables;
    const char *directory;
    json_t *request;
    const char *purpose; /* such as "a sample" */
    int64_t timeout_ns;
    int64_t grace_ns; /* on top of the timeout */
    int64_t memory_limit;
    const struct cancel_token *cancel; /* optional */
    /* Runs while the child waits between its warm-up and the clock. */
    int (*on_pause)(void *context, struct error *error);
    void *context;
};

struct child_outcome {
    json_t *result;    /* NULL on failure */
    const char *state; /* then: a run's state, or NULL when the cancel token came due */
    struct error error;
    struct noise noise; /* over the life of the process */
};

/* Blocks. Nothing of the child is left when it returns. */
struct child_outcome child_run(const struct child_task *task);
/* The outcome of a process that used more than its limit. */
struct child_outcome child_over_limit(int64_t used, int64_t limit);
