/* Whether a case's samples found the caches as it asked, and what to say when they did not. */
#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"

enum { MAX_RETAKES = 3 };
/* Nobody expects a longer sample to be taken twice. */
#define LONGEST_RETAKE (10 * SECOND)

static const char *why_missed(const struct measurement *measurement)
{
    const struct disk_info *disk = &measurement->prepared.disk;
    if (disk->in_memory)
        return "The target is held in memory; choose one on a disk";
    if (measurement->run->bench.cache == CACHE_WARM)
        return "Something evicted them; use less data or an idle machine";
    if (disk->own_cache)
        return arena_printf(measurement->arena, "The rest came from %s, or was compressed",
                            disk->own_cache);
    if (measurement->run->bench.cache == CACHE_DIRECT)
        return "The file system compresses them, has a cache of its own or ignores direct I/O, as "
               "btrfs does unless buffer is \"reuse\"";
    return "The file system compresses them or has a cache of its own, or another process uses "
           "them";
}

static enum cache_verdict judge_reading(struct measurement *measurement,
                                        struct cache_evidence evidence)
{
    enum cache_mode mode = measurement->run->bench.cache;
    enum cache_verdict verdict = page_cache_judge(mode, evidence);
    if (verdict == CACHE_MISSED && measurement->cache_verdict != CACHE_MISSED)
        WARN(measurement,
             "cache \"%s\" was not achieved, so the run stays out of history: a sample read %s "
             "from storage for %s of files. %s",
             cache_mode_names[mode], units_size(evidence.storage_bytes).text,
             units_size(evidence.file_bytes).text, why_missed(measurement));
    return verdict;
}

static enum cache_verdict judge_writing(struct measurement *measurement,
                                        struct cache_evidence evidence)
{
    const struct bench_case *bench = &measurement->run->bench;
    bool direct = bench->cache == CACHE_DIRECT;
    bool syncs = bench->fsync != FSYNC_NONE || case_syncs_chunks(bench);
    enum cache_verdict verdict = direct ? page_cache_judge(CACHE_DIRECT, evidence) : CACHE_UNKNOWN;
    if (verdict == CACHE_MISSED)
        WARN(measurement, "cache \"direct\" was not achieved, so the run stays out of history: %s",
             evidence.resident_fraction > 0 && !evidence.in_memory
                 ? "the file system wrote through the page cache"
                 : "the data did not all go to a disk");
    else if (evidence.in_memory && syncs)
        WARN(measurement, "the target is held in memory, so fsync does nothing");
    else if (!direct && !evidence.in_memory && !syncs)
        WARN(measurement, "without fsync this times the page cache, and not the disk");
    return verdict;
}

/* A command may read any part of its checkout, and other files too. So what it read from storage
 * cannot be held against a size, and can only confirm that the disk was used. */
static enum cache_verdict judge_checkout(struct measurement *measurement,
                                         struct cache_evidence evidence)
{
    enum cache_mode mode = measurement->run->bench.cache;
    bool reached_disk = evidence.storage_bytes > 0;
    evidence.file_bytes = 1;
    evidence.storage_bytes = mode == CACHE_COLD && reached_disk ? 1 : NAN;
    enum cache_verdict verdict = page_cache_judge(mode, evidence);
    if (verdict == CACHE_MISSED && measurement->cache_verdict != CACHE_MISSED)
        WARN(measurement,
             "cache \"%s\" was not achieved, so the run stays out of history: %.0f%% of the "
             "checkout was in the page cache. %s",
             cache_mode_names[mode], evidence.resident_fraction * 100, why_missed(measurement));
    if (verdict == CACHE_UNKNOWN && mode == CACHE_COLD && !evidence.remote)
        WARN(measurement, "the command was not seen to read from the disk, so cache \"cold\" may "
                          "have made no difference to it");
    return verdict;
}

static bool only_writes(const struct measurement *measurement)
{
    return measurement->prepared.dataset.made_by_case ||
           run_direction(measurement->run) == IO_WRITE;
}

/* What an iteration moves to or from storage when the cache is as the case asks. A cold case that
 * comes back to its chunks, or writes some, has no such figure. */
static double expected_bytes(const struct measurement *measurement, const struct sample *sample)
{
    const struct bench_case *bench = &measurement->run->bench;
    double files = (double)measurement->prepared.dataset.totals.bytes;
    double read = figures_get(sample->counters, "read_io_bytes");
    double moved = (isnan(read) ? figures_get(sample->counters, "io_bytes") : read) /
                   (double)sample->iterations;
    /* In a long sample the kernel reclaims a few idle pages, which matter little beside the rest.
     */
    if (bench->cache == CACHE_WARM && bench->duration_ns)
        return fmax(files, moved);
    /* Only the first pass over a file reads it from storage, but every pass writes. */
    if (isnan(moved) || bench->cache == CACHE_WARM)
        return only_writes(measurement) ? files * (double)bench->passes : files;
    if (bench->cache == CACHE_DIRECT)
        return moved;
    if (!case_takes_each_once(bench) || !isnan(read))
        return NAN;
    return bench->duration_ns ? moved : files;
}

static struct cache_evidence evidence_of(const struct measurement *measurement,
                                         const struct sample *sample, double resident_fraction)
{
    const struct prepared_case *prepared = &measurement->prepared;
    bool writes = only_writes(measurement);
    const char *counter = writes ? "storage_write_bytes" : "storage_read_bytes";
    if (writes)
        resident_fraction =
            measurement->check ? measurement->check->written_resident_fraction : NAN;
    /* A cache of the file system's own is not the page cache, and writes into it count as stored.
     */
    bool uncounted = writes ? prepared->disk.own_cache != NULL : prepared->disk.hides_cache_hits;
    double stored = uncounted ? NAN : figures_get(sample->counters, counter);
    return (struct cache_evidence){
        .resident_fraction = prepared->disk.own_cache ? NAN : resident_fraction,
        .storage_bytes = stored / (double)sample->iterations,
        .file_bytes = expected_bytes(measurement, sample),
        .remote = prepared->disk.remote,
        .in_memory = prepared->disk.in_memory,
        .writes = writes,
    };
}

/* A kernel may reclaim idle pages at any moment, of the files or of the worker's own program. One
 * such accident should not cost the whole run its place in history. */
bool cache_check_wants_retake(struct measurement *measurement, const struct sample *sample,
                              double resident_fraction)
{
    struct run_cache *cache = &measurement->run->cache;
    if (measurement->run->bench.cache != CACHE_WARM || only_writes(measurement) ||
        measurement->checkout || measurement->run->bench.duration_ns > LONGEST_RETAKE ||
        cache->retaken_samples == MAX_RETAKES ||
        page_cache_judge(CACHE_WARM, evidence_of(measurement, sample, resident_fraction)) !=
            CACHE_MISSED)
        return false;
    cache->retaken_samples = larger(0, cache->retaken_samples) + 1;
    return true;
}

void cache_check_add_sample(struct measurement *measurement, const struct sample *sample,
                            double resident_fraction)
{
    if (!measurement->run->bench.cache)
        return;
    enum cache_verdict verdict = (measurement->checkout      ? judge_checkout
                                  : only_writes(measurement) ? judge_writing
                                                             : judge_reading)(
        measurement, evidence_of(measurement, sample, resident_fraction));
    if (verdict < measurement->cache_verdict)
        measurement->cache_verdict = verdict;
}

static bool is_judged(const struct measurement *measurement)
{
    enum cache_mode mode = measurement->run->bench.cache;
    return mode == CACHE_DIRECT || (mode && !only_writes(measurement));
}

bool cache_check_is_blind(const struct measurement *measurement)
{
    return is_judged(measurement) && measurement->cache_verdict == CACHE_UNKNOWN;
}

void cache_check_report(const struct measurement *measurement)
{
    const struct bench_case *bench = &measurement->run->bench;
    const struct disk_info *disk = &measurement->prepared.disk;
    bool writes = only_writes(measurement);
    if (is_judged(measurement) && disk->own_cache && (writes || disk->hides_cache_hits))
        WARN(measurement,
             "whether cache \"%s\" was achieved is unknown: the system does not tell what %s, "
             "took or served",
             cache_mode_names[bench->cache], disk->own_cache);
    if (bench->cache == CACHE_WARM)
        return;
    if (disk->remote)
        WARN(measurement, "the file server may have answered from its own cache");
    FOR_EACH (drive, disk->drives)
        if (bench->cache && drive->uses_memory)
            WARN(measurement,
                 "the device %s may have answered from memory: it is a RAM disk, or a loop device "
                 "without --direct-io",
                 drive->name);
}
