/* `mixed`: reads and writes in turn, on files that hold data already. It is always a load. */

#include "workloads/disk/workload.h"

static const struct strategy_info strategies[] = {
    {"sync", 0, "Blocking calls, one chunk after another.", LOAD_SOURCE},
    {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES, "Blocking calls on `concurrency` threads.",
     LOAD_SOURCE},
    {"mmap", TRAIT_CONCURRENT | TRAIT_MAPS_FILES, "Maps the files, and copies chunks in and out.",
     LOAD_SOURCE},
    {"io_uring", TRAITS_OF_QUEUE, "Keeps `concurrency` chunks in flight on an io_uring.",
     LOAD_SOURCE},
    AIO_STRATEGIES,
    {"tuned", TRAIT_CHOOSES, "Picks its own I/O mechanism, number of threads and queue depth.",
     LOAD_SOURCE},
    {0},
};

const struct workload_type mixed_workload_type = {
    .name = "mixed",
    .traits = TRAIT_CHANGES_FILES,
    .shared_settings = DISK_SETTINGS SYNC_SETTINGS " read_percent",
    .native_strategies = strategies,
    .load_source = LOAD_SOURCE,
    .runs_on_devices = true,
    .adjust_traits = load_adjust_traits,
    .find_conflict = disk_find_conflict,
    .estimate = disk_estimate,
    .check_sample = load_check_sample,
};
