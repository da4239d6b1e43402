/* What `read` and `write` share on the daemon's side. */
#pragma once

#include "workloads/workload.h"

#define DISK_SETTINGS                                                                              \
    "file_sizes file_size copies total_size passes concurrency pool_size access buffer "           \
    "chunk_size buffer_offset huge_pages cache latency target"

/* Both have the same native strategies, and describe three of them in their own words. */
#define DEFINE_DISK_STRATEGIES(name, mmap_summary, io_uring_summary, tuned_summary)                \
    static const struct strategy_info name[] = {                                                   \
        {"sync", 0, "Blocking calls, one file after another."},                                    \
        {"async", TRAITS_OF_EVENT_LOOP, "An event loop over libuv's thread pool."},                \
        {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,                                           \
         "As async, chunk by chunk with back-pressure."},                                          \
        {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,                                         \
         "Blocking calls on `concurrency` threads; large files are split between them."},          \
        {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, mmap_summary},                               \
        {"io_uring", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES | TRAIT_QUEUES, io_uring_summary},      \
        {"tuned", TRAIT_CHOOSES, tuned_summary},                                                   \
        {0},                                                                                       \
    }

struct workload_needs disk_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files);
