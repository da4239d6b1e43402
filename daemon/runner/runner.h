/* Takes a job's cases and gives their runs. It knows neither the store nor HTTP. It blocks the
 * calling thread, and the children that it starts die with that thread. */
#pragma once

#include "model/plan.h"
#include "runner/host.h"

/* With `samples: auto`, whatever the budget. Fewer could give no verdict among many cases. */
#define RUNNER_MIN_ROUNDS 10

struct runner_observer {
    /* Never called during a sample, so the callee may do work that would disturb one. */
    void (*progress)(void *context, const struct progress *progress);
    void *context;
};

/* Returns one run for each case, in order, whatever happens. On a cancel, the unfinished ones are
 * `cancelled` and keep their samples. */
struct runs runner_run(struct arena *arena, const struct host *host,
                       const struct job_settings *settings, struct planned_cases cases,
                       struct cancel_token *cancel, struct runner_observer observer);
