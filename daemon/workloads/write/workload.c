/* `write`: a new file for each operation, or with `overwrite` files that hold data already. */

#include "workloads/disk/workload.h"

DEFINE_DISK_STRATEGIES(
    strategies, "Sets the size of each file, maps it into memory, and copies chunks into it.",
    "One thread keeps `concurrency` chunks and syncs in flight on an io_uring.",
    "The fastest way benchd knows. Picks its own threads and chunks, and starts write-back early.");

static int check_limits(const struct bench_case *bench, struct file_totals files,
                        struct error *error)
{
    if (bench->overwrite || files.count * bench->passes <= SPEC_MAX_FILES)
        return 0;
    return error_at(error, ERROR_INVALID, "passes",
                    "Each pass of a write makes its files anew, and a case has at most %d.",
                    SPEC_MAX_FILES);
}

static struct conflict find_conflict(const struct bench_case *bench, unsigned traits)
{
    if (bench->cache == CACHE_COLD && !bench->overwrite)
        return (struct conflict){
            "cache", "a write makes new files, so there is nothing to evict; use cache \"warm\" or "
                     "\"direct\""};
    if (bench->buffer == BUFFER_CONCAT || bench->buffer == BUFFER_CONCAT_FREE)
        return (struct conflict){
            "buffer", "a write has no chunks to join; use buffer \"reuse\", \"keep\" or \"free\""};
    if (!(traits & TRAIT_NATIVE) && (bench->sync_call > SYNC_FSYNC || bench->sync_every > 1))
        return (struct conflict){"runtime", "sync_call and sync_every need the native runtime"};
    if (!(traits & TRAIT_NATIVE) && bench->fsync == FSYNC_CHUNK &&
        traits & (TRAIT_STREAMS | TRAIT_OWN_CHUNKS))
        return (struct conflict){"fsync", "this strategy cannot sync between its chunks; use fsync "
                                          "\"file\", or strategy \"sync\""};
    return disk_find_conflict(bench, traits);
}

/* The worker has read the files back and deleted them, so only their size is left to give. */
static int64_t size_of_output(const struct output *output, struct error *error)
{
    return case_file_totals(&output->request->bench).bytes * output->request->bench.passes;
}

const struct workload_type write_workload_type = {
    .name = "write",
    .traits = TRAIT_MAKES_FILES | TRAIT_CHUNKED,
    .shared_settings = DISK_SETTINGS SYNC_SETTINGS " overwrite preallocate",
    .native_strategies = strategies,
    .load_source = LOAD_SOURCE,
    .runs_on_devices = true,
    .adjust_traits = load_adjust_traits,
    .check_limits = check_limits,
    .find_conflict = find_conflict,
    .estimate = disk_estimate,
    .check_sample = disk_check_sample,
    .check_output = size_of_output,
};
