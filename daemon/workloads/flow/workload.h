/* `flow`: many chains of dependent waits, which shows what a style of asynchronous code costs. An
 * operation is one chain. */
#pragma once

#include "workloads/workload.h"

struct flow_settings {
    int64_t executions;
    int64_t steps;
    int64_t io_delay_ns;
};

struct flow_settings flow_settings_of(const struct bench_case *bench);
