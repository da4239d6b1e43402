/* The `flow` workload: many chains of dependent waits, started together. Each step works on the
 * answer to the one before, so the final values prove that all steps ran, and in order. */
#pragma once

#include "worker/work.h"

extern const struct workload flow_workload;

struct chain {
    uint32_t value;
    uint32_t steps_left;
};

/* Of this iteration; a warm-up has fewer. */
int64_t flow_executions(const struct work *work);
/* Both return whether the chain now waits; if not, it has ended. */
bool chain_begin(struct work *work, struct chain *chain, int64_t id);
bool chain_resume(struct work *work, struct chain *chain);
