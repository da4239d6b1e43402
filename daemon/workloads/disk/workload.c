#include "workloads/disk/workload.h"

#include "worker/work.h"

#include <math.h>

/* Paths, lanes and what malloc adds, for each file or buffer. */
enum { BOOKKEEPING_BYTES = 128 };

enum {
    NS_PER_CACHED_BYTE = 1,
    NS_PER_STORED_BYTE = 2,
    NS_PER_CALL = 1000,
    NS_PER_SEEK = 100000,
    NS_PER_SYNC = 1000000,
};

static int64_t with_huge_pages(const struct bench_case *bench, int64_t size)
{
    bool huge = bench->huge_pages && size >= buffer_huge_from(BUFFER_MAPPED_FROM);
    return huge ? round_up(size, memory_huge_page_size()) : size;
}

static int64_t buffer_memory(const struct bench_case *bench, unsigned traits,
                             struct file_totals files)
{
    int64_t operations = files.count * bench->passes;
    int64_t everything = 0;
    FOR_EACH (size, bench->file_sizes)
        everything += with_huge_pages(bench, *size) * bench->copies * bench->passes;
    int64_t lanes = bench->concurrency_word ? INT64_MAX : larger(1, bench->concurrency);
    bool kept = bench->buffer == BUFFER_KEEP || bench->buffer == BUFFER_CONCAT;
    int64_t bookkeeping = (kept ? operations : files.count) * BOOKKEEPING_BYTES;

    /* The other runtimes write all their files from one buffer. */
    if (!bench->buffer)
        return bookkeeping +
               (bench->chunk_size ? smaller(bench->chunk_size, files.largest) : files.largest);
    if (bench->buffer == BUFFER_REUSE) {
        int64_t usual = traits & TRAIT_CHOOSES ? MIB : files.largest;
        int64_t chunk = bench->chunk_size ? bench->chunk_size : usual;
        chunk = with_huge_pages(bench, smaller(chunk, files.largest));
        return bookkeeping + smaller(saturating_product(lanes, chunk), everything);
    }
    /* Without chunks, a mapping is used where it is. */
    if (traits & TRAIT_MAPS_FILES && !bench->chunk_size && !bench->chunk_word)
        return bookkeeping;
    bool joined = bench->buffer == BUFFER_CONCAT || bench->buffer == BUFFER_CONCAT_FREE;
    int64_t files_at_once = traits & TRAIT_SPLITS_FILES ? 1 : smaller(lanes, operations);
    int64_t in_progress =
        larger(files.largest, files_at_once * (files.bytes / larger(1, files.count)));
    return bookkeeping + (kept ? everything : in_progress) + (joined ? files.largest : 0);
}

static double guess_time(const struct bench_case *bench, struct file_totals files)
{
    double bytes = (double)files.bytes * (double)bench->passes;
    double operations = (double)files.count * (double)bench->passes;
    double chunks = fmax(operations, bench->chunk_size ? bytes / (double)bench->chunk_size : 0);
    double file_syncs = bench->fsync == FSYNC_FILE ? operations : 0;
    double syncs =
        case_syncs_chunks(bench) ? chunks / (double)larger(1, bench->sync_every) : file_syncs;
    bool cached = bench->cache == CACHE_WARM;
    double seeks = cached ? 0 : bench->access == ACCESS_RANDOM ? chunks : operations;
    return bytes * (cached && !syncs ? NS_PER_CACHED_BYTE : NS_PER_STORED_BYTE) +
           (chunks + 3 * operations) * NS_PER_CALL + seeks * NS_PER_SEEK + syncs * NS_PER_SYNC;
}

struct workload_needs disk_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files)
{
    int64_t space = 0;
    FOR_EACH (size, bench->file_sizes)
        space += round_up(*size, OUTPUT_BLOCK) * bench->copies * bench->passes;
    struct workload_needs needs = {
        .memory_bytes = buffer_memory(bench, traits, files),
        .output_bytes = traits & TRAIT_MAKES_FILES ? files.bytes * bench->passes : 0,
        .output_space = traits & TRAIT_MAKES_FILES ? space : 0,
        .guessed_ns = guess_time(bench, files),
    };
    return traits & TRAIT_LOAD ? load_estimate(bench, traits, files, needs) : needs;
}

struct conflict disk_find_conflict(const struct bench_case *bench, unsigned traits)
{
    if (traits & TRAIT_MAPS_FILES && bench->sync_call >= SYNC_O_DSYNC)
        return (struct conflict){"sync_call", "o_dsync and o_sync do nothing for a mapping; use "
                                              "fsync or fdatasync, or another strategy"};
    return traits & TRAIT_LOAD ? load_find_conflict(bench, traits) : (struct conflict){0};
}

int disk_check_sample(const struct bench_case *bench, struct file_totals files,
                      const struct sample *sample, struct error *error)
{
    bool is_load = load_adjust_traits(bench, 0) & TRAIT_LOAD;
    return (is_load ? load_check_sample : workload_check_passes)(bench, files, sample, error);
}
