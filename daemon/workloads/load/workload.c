#include "workloads/load/workload.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a submitter needs for its histograms and its thread. */
#define MEMORY_PER_THREAD (128 * KIB)

/* Guesses at what timed work moves, on a modest SSD. */
enum { BYTES_PER_NS = 1, NS_PER_CHUNK = 10000, NS_PER_SYNC = 1000000 };

struct weighted_sizes load_chunk_mix(struct arena *arena, const struct bench_case *bench)
{
    struct weighted_sizes mix = {0};
    FOR_EACH (entry, bench->chunk_mix) {
        int64_t size = 0;
        if (!units_parse_size(entry->name, &size) && size > 0 && entry->value.kind == VALUE_INTEGER)
            LIST_ADD(arena, &mix, {size, clamp(entry->value.integer, 1, SPEC_MAX_WEIGHTS)});
    }
    return mix;
}

double load_zipf_theta(const struct bench_case *bench)
{
    const char *colon = bench->distribution ? strchr(bench->distribution, ':') : NULL;
    return colon ? strtod(colon + 1, NULL) : 0;
}

struct pace load_pace(const struct bench_case *bench, int64_t submitters)
{
    double ns = (double)submitters * SECOND;
    double bytes = case_bytes_per_second(bench);
    return (struct pace){bench->rate > 0 ? ns / (double)bench->rate : 0,
                         bytes > 0 ? ns / bytes : 0};
}

unsigned load_adjust_traits(const struct bench_case *bench, unsigned traits)
{
    if (bench->overwrite)
        traits = (traits & ~(unsigned)TRAIT_MAKES_FILES) | TRAIT_CHANGES_FILES;
    bool is_load = bench->duration_ns || bench->preallocate || bench->steady_state ||
                   bench->max_passes || bench->submitters > 1 || case_has_rate(bench) ||
                   bench->chunk_mix.count || !case_takes_each_once(bench) ||
                   traits & TRAIT_CHANGES_FILES;
    return traits | (is_load ? TRAIT_LOAD : 0);
}

struct conflict load_find_conflict(const struct bench_case *bench, unsigned traits)
{
    if (!(traits & TRAIT_NATIVE) || traits & TRAIT_POOLED)
        return (struct conflict){
            traits & TRAIT_NATIVE ? "strategy" : "runtime",
            "duration, rate, overwrite, submitters, chunk_mix and distribution need the native "
            "runtime, with the strategy sync, threads, mmap, io_uring, aio, iocp or tuned"};
    if (bench->buffer != BUFFER_REUSE)
        return (struct conflict){
            "buffer",
            "this work uses the same buffers again and again; leave buffer out, or use \"reuse\""};
    if (bench->encoding == ENCODING_UTF8)
        return (struct conflict){"encoding",
                                 "this work does not decode what it reads; leave encoding out"};
    if (!bench->duration_ns && (bench->steady_state || bench->max_passes))
        return (struct conflict){"duration", "steady_state and max_passes need a duration"};
    if (bench->duration_ns && bench->passes > 1)
        return (struct conflict){
            "passes",
            "a sample with a duration goes round its files as often as it can; use max_passes"};
    if (!case_file_totals(bench).bytes)
        return (struct conflict){"file_sizes", "the files are empty, so there is no chunk to move"};
    return (struct conflict){0};
}

/* Also finds the largest. */
static double mean_chunk(const struct bench_case *bench, struct file_totals files, int64_t *largest)
{
    LOCAL_ARENA(arena);
    struct weighted_sizes mix = load_chunk_mix(&arena, bench);
    if (!mix.count)
        LIST_ADD(&arena, &mix,
                 {bench->chunk_size   ? bench->chunk_size
                  : bench->chunk_word ? files.largest
                                      : USUAL_CHUNK,
                  1});
    double bytes = 0;
    double weights = 0;
    FOR_EACH (part, mix) {
        int64_t size = clamp(part->size, 1, larger(1, files.largest));
        *largest = larger(*largest, size);
        bytes += (double)size * (double)part->weight;
        weights += (double)part->weight;
    }
    return bytes / weights;
}

struct workload_needs load_estimate(const struct bench_case *bench, unsigned traits,
                                    struct file_totals files, struct workload_needs needs)
{
    int64_t largest = 0;
    double chunk = mean_chunk(bench, files, &largest);
    int64_t chunks = (int64_t)ceil((double)files.bytes / chunk);
    int64_t depth = bench->concurrency_word ? chunks : larger(1, bench->concurrency);
    int64_t submitters = larger(1, bench->submitters);
    int64_t threads = smaller(traits & TRAIT_QUEUES ? submitters : submitters * depth, 1024);
    int64_t buffers = traits & TRAIT_CHOOSES  ? 64
                      : traits & TRAIT_QUEUES ? submitters * depth
                                              : threads;
    needs.memory_bytes =
        saturating_sum(saturating_product(buffers + 1, largest), threads * MEMORY_PER_THREAD);

    struct pace pace = load_pace(bench, 1);
    double paced_ns = pace.ns_per_chunk + pace.ns_per_byte * chunk;
    double moved = (double)files.bytes * (double)bench->passes;
    needs.guessed_ns = fmax(needs.guessed_ns, paced_ns * moved / chunk);
    if (bench->duration_ns) {
        bool syncs = case_syncs_chunks(bench);
        double guess_ns =
            fmax(chunk / BYTES_PER_NS,
                 syncs ? NS_PER_SYNC / (double)larger(1, bench->sync_every) : NS_PER_CHUNK);
        needs.guessed_ns = (double)bench->duration_ns;
        moved = chunk * needs.guessed_ns / (paced_ns > 0 ? paced_ns : guess_ns);
        double most = bench->max_passes ? (double)files.bytes * (double)bench->max_passes : moved;
        needs.guessed_ns *= fmin(1, most / moved);
        moved = fmin(moved, most);
    }
    if (traits & (TRAIT_MAKES_FILES | TRAIT_CHANGES_FILES))
        needs.output_bytes =
            (int64_t)fmin(ceil(moved * (double)(100 - bench->read_percent) / 100), 1e18);
    return needs;
}

int load_check_sample(const struct bench_case *bench, struct file_totals files,
                      const struct sample *sample, struct error *error)
{
    /* A worker of an earlier release would do plain work in place of a load, and lacks this. */
    if (figures_get(sample->counters, "io_bytes") != (double)sample->bytes || sample->bytes <= 0)
        return error_set(error, ERROR_SYSTEM,
                         "verification failed: the worker did not account for its chunks");
    if (!bench->duration_ns)
        return case_takes_each_once(bench) ? workload_check_passes(bench, files, sample, error) : 0;
    bool complete = sample->elapsed_ns >= (double)bench->duration_ns ||
                    (bench->max_passes &&
                     (!case_takes_each_once(bench) ||
                      sample->bytes == saturating_product(files.bytes, bench->max_passes)));
    if (!sample->verified && (!complete || !sample->timeline))
        return error_set(error, ERROR_SYSTEM, "verification failed: the sample ended early");
    return 0;
}
