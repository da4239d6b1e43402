/* What `read` and `write` share on the daemon's side. */
#pragma once

#include "workloads/workload.h"

#define DISK_SETTINGS                                                                              \
    "file_sizes file_size copies total_size passes concurrency pool_size access buffer "           \
    "chunk_size buffer_offset huge_pages cache latency target"

struct workload_needs disk_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files);
