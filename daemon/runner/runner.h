/* Runs one job's plan on this machine, and knows neither the store nor HTTP. It blocks the calling
 * thread, which must outlive it: children die with the thread that started them. */
#pragma once

#include "os/os.h"
#include "runner/host.h"

/* With `samples: auto`, whatever the budget: fewer could give no verdict among many cases. */
#define RUNNER_MIN_ROUNDS 10

struct runner_observer {
    /* Takes the progress object of the API. Never called during a sample, so the callee may use the
     * moment for work that would disturb one. */
    void (*progress)(void *context, json_t *progress);
    void *context;
};

/* `plan` is what spec_plan() gave. Returns one run per case, in order, whatever happens; when the
 * cancel token is requested the unfinished ones are `cancelled` and keep their samples. */
json_t *runner_run(const struct host *host, const json_t *plan, struct cancel_token *cancel,
                   struct runner_observer observer);
