/* What `read`, `write` and `mixed` share on the daemon's side. */
#pragma once

#include "workloads/load/workload.h"

#define DISK_SETTINGS                                                                              \
    "file_sizes file_size copies total_size passes concurrency pool_size access buffer "           \
    "chunk_size buffer_offset huge_pages cache latency target" LOAD_SETTINGS
#define SYNC_SETTINGS " fsync sync_call sync_every"

#define AIO_STRATEGY                                                                               \
    {                                                                                              \
        "aio", TRAITS_OF_QUEUE,                                                                    \
            "Keeps `concurrency` chunks in flight with Linux AIO, which overlaps only direct I/O." \
    }

/* `read` and `write` have the same native strategies, and describe three of them in their own
 * words. */
#define DEFINE_DISK_STRATEGIES(name, mmap_summary, io_uring_summary, tuned_summary)                \
    static const struct strategy_info name[] = {                                                   \
        {"sync", 0, "Blocking calls, one file after another."},                                    \
        {"async", TRAITS_OF_EVENT_LOOP, "An event loop over libuv's thread pool."},                \
        {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,                                           \
         "As async, chunk by chunk with back-pressure."},                                          \
        {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,                                         \
         "Blocking calls on `concurrency` threads; large files are split between them."},          \
        {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, mmap_summary},                               \
        {"io_uring", TRAITS_OF_QUEUE, io_uring_summary},                                           \
        AIO_STRATEGY,                                                                              \
        {"tuned", TRAIT_CHOOSES, tuned_summary},                                                   \
        {0},                                                                                       \
    }

struct conflict disk_find_conflict(const struct bench_case *bench, unsigned traits);
int disk_check_sample(const struct bench_case *bench, struct file_totals files,
                      const struct sample *sample, struct error *error);
struct workload_needs disk_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files);
