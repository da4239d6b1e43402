/* Warm-up, clock and counters, the same for every strategy. */
#pragma once

#include "worker/work.h"

/* Consumes the request and returns the `result` event. */
json_t *harness_run(const struct strategy *strategy, json_t *request);
