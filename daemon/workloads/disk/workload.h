/* What `read`, `write` and `mixed` share on the daemon's side. */
#pragma once

#include "workloads/load/workload.h"

#define DISK_SETTINGS                                                                              \
    "file_sizes file_size copies total_size passes concurrency pool_size access buffer "           \
    "chunk_size buffer_offset huge_pages cache latency target" LOAD_SETTINGS
#define SYNC_SETTINGS " fsync sync_call sync_every"

#define BLOCKING_SOURCE "workloads/disk/blocking.c:blocking_whole_file,move_range,blocking_move"
#define SPLITTING_SOURCE "workloads/disk/blocking.c:move_shares,move_range,blocking_move"
#define POOLED_SOURCE "workloads/disk/pooled.c:open_next,move_rest_of_chunk,after_call"
#define QUEUE_SOURCE(file) "workloads/disk/queue.c:queue_iterate workloads/disk/" file ":add,finish"
#define LOAD_SOURCE "workloads/load/submitter.c:run_blocking,fill_queue,run_queued"

/* clang-format off */
#define AIO_STRATEGIES                                                                             \
    {"aio", TRAITS_OF_QUEUE,                                                                       \
     "Keeps `concurrency` chunks in flight with Linux AIO. Only direct I/O runs in parallel.",     \
     QUEUE_SOURCE("aio.c")},                                                                       \
    {"iocp", TRAITS_OF_QUEUE,                                                                      \
     "Keeps `concurrency` chunks in flight on a Windows I/O completion port.",                     \
     QUEUE_SOURCE("aio.c")}
/* clang-format on */

/* `read` and `write` have the same native strategies, and describe three of them in their own
 * words. */
#define DEFINE_DISK_STRATEGIES(name, mmap_summary, io_uring_summary, tuned_summary)                \
    static const struct strategy_info name[] = {                                                   \
        {"sync", 0, "Blocking calls, one file after another.", BLOCKING_SOURCE},                   \
        {"async", TRAITS_OF_EVENT_LOOP, "An event loop that uses libuv's thread pool.",            \
         POOLED_SOURCE},                                                                           \
        {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,                                           \
         "Like `async`, but chunk by chunk with back-pressure.", POOLED_SOURCE},                   \
        {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,                                         \
         "Blocking calls on `concurrency` threads; large files are split between them.",           \
         SPLITTING_SOURCE},                                                                        \
        {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, mmap_summary,                                \
         "workloads/disk/blocking.c:map_file,read_in_place,blocking_move"},                        \
        {"io_uring", TRAITS_OF_QUEUE, io_uring_summary, QUEUE_SOURCE("io_uring.c")},               \
        AIO_STRATEGIES,                                                                            \
        {"tuned", TRAIT_CHOOSES, tuned_summary,                                                    \
         "workloads/disk/blocking.c:plan_tuned,move_shares,blocking_move"},                        \
        {0},                                                                                       \
    }

struct conflict disk_find_conflict(const struct bench_case *bench, unsigned traits);
int disk_check_sample(const struct bench_case *bench, struct file_totals files,
                      const struct sample *sample, struct error *error);
struct workload_needs disk_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files);
