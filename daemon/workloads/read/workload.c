/* `read`: every byte of a set of files. The worker checks the bytes that arrive. */

#include "workloads/disk/estimate.h"

static const struct strategy_info strategies[] = {
    {"sync", 0, "Blocking calls, one file after another."},
    {"async", TRAITS_OF_EVENT_LOOP, "An event loop over libuv's thread pool."},
    {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,
     "As async, chunk by chunk with back-pressure."},
    {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,
     "Blocking calls on `concurrency` threads; large files are split between them."},
    {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, "Maps each file and consumes every byte."},
    {"io_uring", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,
     "One thread keeps `concurrency` chunks in flight on an io_uring."},
    {"tuned", TRAIT_CHOOSES,
     "The fastest way benchd knows. Picks its own mechanism, threads, chunks and pages."},
    {0},
};

const struct workload_type read_workload_type = {
    .name = "read",
    .traits = TRAIT_READS_FILES,
    .shared_settings = DISK_SETTINGS " encoding",
    .native_strategies = strategies,
    .estimate = disk_estimate,
    .check_sample = workload_check_passes,
};
