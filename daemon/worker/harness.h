/* Warm-up, clock and counters, the same for every workload and strategy. */
#pragma once

#include "worker/work.h"

/* The workloads that this worker was built with. Ends with NULL. cmd/registry.c defines it. */
extern const struct native_workload *const native_workloads[];

/* Reads a request and answers it. */
void harness_run(struct arena *arena, struct sample *sample);
