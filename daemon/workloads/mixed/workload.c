/* `mixed`: reads and writes in turn, on files that hold data already. It is always a load. */

#include "workloads/disk/workload.h"

static const struct strategy_info strategies[] = {
    {"sync", 0, "Blocking calls, one chunk after another."},
    {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES, "Blocking calls on `concurrency` threads."},
    {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, "Maps the files, and copies chunks in and out."},
    {"io_uring", TRAITS_OF_QUEUE, "Keeps `concurrency` chunks in flight on an io_uring."},
    AIO_STRATEGY,
    {"tuned", TRAIT_CHOOSES, "Picks its own mechanism, threads and depth."},
    {0},
};

const struct workload_type mixed_workload_type = {
    .name = "mixed",
    .traits = TRAIT_CHANGES_FILES,
    .shared_settings = DISK_SETTINGS SYNC_SETTINGS " read_percent",
    .native_strategies = strategies,
    .runs_on_devices = true,
    .adjust_traits = load_adjust_traits,
    .find_conflict = disk_find_conflict,
    .estimate = disk_estimate,
    .check_sample = load_check_sample,
};
