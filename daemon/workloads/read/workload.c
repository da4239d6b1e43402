/* `read`: every byte of a set of files. The worker checks the bytes that arrive. */

#include "workloads/disk/workload.h"

DEFINE_DISK_STRATEGIES(
    strategies, "Maps each file into memory and reads every byte.",
    "One thread keeps `concurrency` chunks in flight on an io_uring.",
    "The fastest way benchd knows. Picks its own mechanism, threads, chunks and pages.");

const struct workload_type read_workload_type = {
    .name = "read",
    .traits = TRAIT_READS_FILES,
    .shared_settings = DISK_SETTINGS " encoding",
    .native_strategies = strategies,
    .load_source = LOAD_SOURCE,
    .runs_on_devices = true,
    .adjust_traits = load_adjust_traits,
    .find_conflict = disk_find_conflict,
    .estimate = disk_estimate,
    .check_sample = disk_check_sample,
};
