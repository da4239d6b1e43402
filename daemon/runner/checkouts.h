/* The built code that a job's cases run. The runner must not be locked for any of these. */
#pragma once

#include "projects/sandbox.h"
#include "runner/measurement.h"

/* One job's own copy of a build, on one of its targets. */
struct checkout {
    struct sandbox sandbox;
    const char *target;
    struct file_cache *place; /* its scratch folder holds the copy; NULL unless there is one */
    int64_t bytes;
    struct child_outcome failure; /* its state is set when the code could not be built */
};

/* Builds the code unless that was kept, and copies it. Without a `place` it failed, or the job's
 * cancel token came due. */
struct checkout *checkouts_get(struct runner *runner, const struct code *code, const char *target);
/* Deletes the copy. The next checkouts_get() makes it again. */
void checkout_release(struct checkout *checkout);

/* Makes a task for a worker into one that runs these commands in the sandbox, and runs it. Nothing
 * that they started is left afterwards. */
struct child_outcome checkouts_run(struct arena *arena, const struct sandbox *sandbox,
                                   struct child_task task, struct command_request *commands);
/* A request for the case's own commands, with its parameters. */
struct command_request *checkouts_request(struct arena *arena,
                                          const struct measurement *measurement, bool keeps_output);
/* What `run` printed in the latest sample. NULL on failure. */
char *checkout_read_output(struct arena *arena, const struct checkout *checkout,
                           struct error *error);
/* The task of a worker that takes no timed sample. */
struct child_task checkouts_untimed_task(struct arena *arena, const struct runner *runner,
                                         const char *purpose);
