/* The daemon's end of docs/worker-protocol.md: one request to one new process, under limits. */
#pragma once

#include "model/sample.h"
#include "os/os.h"

struct child_task {
    struct strings command;
    struct strings variables;
    const char *directory;
    const struct sample_request *request;
    const char *purpose;       /* for messages, such as "a sample" */
    const char *out_of_memory; /* optional: what the program prints when it dies of that */
    int64_t timeout_ns;
    int64_t grace_ns; /* on top of the timeout */
    int64_t memory_limit;
    const struct cancel_token *cancel; /* optional */
    /* Runs while the child waits between its warm-up and the timed part. */
    int (*on_pause)(void *context, int pid, struct error *error);
    void *context;
};

/* What the rest of the machine did meanwhile. The system counts in ticks, so a figure may be
 * negative; in a sum these errors cancel. */
struct noise {
    struct activity others;
    int64_t elapsed_ns;
    bool throttled; /* a CPU quota stopped the process at some time */
};

struct child_outcome {
    enum run_state state;  /* RUN_UNFINISHED when the cancel token came due */
    struct sample sample;  /* with RUN_DONE */
    struct error error;    /* otherwise */
    struct strings output; /* with that, the last lines of a project's command */
    struct noise noise;
    struct activity own;
    bool stuck; /* the process could not be killed */
};

struct activity activity_without(struct activity all, struct activity part);
/* Blocks. Nothing of the child is left when it returns, unless it is stuck. */
struct child_outcome child_run(struct arena *arena, const struct child_task *task);
/* Makes it the outcome of a process that used more memory than its limit. */
void child_set_over_limit(struct child_outcome *outcome, int64_t used, int64_t limit);
