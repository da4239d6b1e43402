/* The fastest way known here to do the same reading. It is planned from the sizes, the cache mode
 * and the processors, never from trial runs, so that every sample of a run does the same thing.
 *
 * Reading cached data into new memory is mostly page faults: huge pages remove nearly all of them,
 * and threads share the rest. Small files are mostly system calls, which io_uring batches. */

#include "worker/read/batch.h"
#include "worker/read/split.h"

/* Rough costs, only ever compared with the cost of waking a thread. */
enum {
    FILE_COST_NS = 2500,
    COPIED_BYTES_PER_NS = 8,
    FAULTED_BYTES_PER_NS = 2,
    WORTH_A_THREAD_NS = 50000,
};

enum {
    STORAGE_THREADS = 16, /* waiting for a disk needs depth, not processors */
    WORTH_A_BATCH = 8,    /* files */
    FILES_PER_TURN = 16,
};

#define CACHE_SIZED_CHUNK (256 * KIB)
#define STORAGE_CHUNK MIB
#define LARGEST_BATCHED_FILE (16 * KIB)

struct tuned {
    struct split_plan plan;
    struct split *split;
    int64_t *depths;        /* the deepest batch of each thread, in this iteration */
    struct batch **batches; /* one per thread */
};

static void read_batch(struct work *work, int64_t thread, int64_t first, int64_t count)
{
    struct tuned *tuned = work->strategy_state;
    if (!tuned->batches[thread])
        tuned->batches[thread] = batch_create();
    tuned->depths[thread] = larger(tuned->depths[thread], count);
    batch_read(tuned->batches[thread], work, &work->lanes[thread * BATCH_FILES], first, count);
}

static int64_t choose_threads(const struct work *work, bool cached, bool reuse)
{
    int64_t processors = work_count_processors();
    if (!cached)
        return larger(processors, STORAGE_THREADS);
    int64_t cost = work->operations * FILE_COST_NS +
                   work->bytes / (reuse ? COPIED_BYTES_PER_NS : FAULTED_BYTES_PER_NS);
    return clamp(cost / WORTH_A_THREAD_NS, 1, processors);
}

static int64_t choose_chunk(const struct work *work, bool cached, bool reuse)
{
    if (reuse)
        return cached ? CACHE_SIZED_CHUNK : STORAGE_CHUNK;
    /* Whole huge pages, so that two threads never race to clear the same one. */
    return work->huge_pages ? BUFFER_HUGE_PAGE : CACHE_SIZED_CHUNK;
}

static void plan(struct work *work)
{
    struct tuned *tuned = work->strategy_state = xcalloc(1, sizeof *tuned);
    bool cached = json_text_is(work->settings, "cache", "warm");
    bool reuse = json_text_is(work->settings, "buffer", "reuse");

    bool kept = json_text_is(work->settings, "buffer", "keep") ||
                json_text_is(work->settings, "buffer", "concat");
    /* A huge page pays from a quarter full, but kept buffers would pile the empty parts up. */
    work->huge_pages_from = BUFFER_HUGE_PAGE / 4 * (kept ? 3 : 1);
    work->huge_pages = work->largest_file >= work->huge_pages_from && !(reuse && cached) &&
                       buffer_huge_pages_offered();
    work->chunk_size = smaller(work->chunk_size, choose_chunk(work, cached, reuse));
    bool batched = work->largest_file <= LARGEST_BATCHED_FILE &&
                   work->operations >= WORTH_A_BATCH && batch_available();
    /* A batch is deep enough for a disk by itself. */
    int64_t threads =
        smaller(choose_threads(work, cached || batched, reuse), work_count_chunks(work));

    tuned->plan = (struct split_plan){
        .threads = threads,
        .lanes_per_thread = batched ? BATCH_FILES : 1,
        .batch = batched ? BATCH_FILES : FILES_PER_TURN,
        .read_batch = batched ? read_batch : NULL,
    };
    tuned->depths = xcalloc((size_t)threads, sizeof *tuned->depths);
    tuned->batches = xcalloc((size_t)threads, sizeof(struct batch *));
    work->lane_count = threads * tuned->plan.lanes_per_thread;

    work->chosen = json_pack("{s:s, s:I, s:I, s:b}", "mechanism",
                             batched       ? "io_uring"
                             : threads > 1 ? "threads"
                                           : "sync",
                             "threads", (json_int_t)threads, "chunk_size",
                             (json_int_t)work->chunk_size, "huge_pages", work->huge_pages);
    if (batched)
        json_set_integer(work->chosen, "batch_files", BATCH_FILES);
}

static void start(struct work *work)
{
    struct tuned *tuned = work->strategy_state;
    if (work->lane_count > 1)
        tuned->split = split_create(work, tuned->plan);
}

static void iterate(struct work *work)
{
    const struct tuned *tuned = work->strategy_state;
    if (tuned->split)
        split_iterate(tuned->split);
    else
        for (int64_t operation = 0; operation < work->operations; operation++)
            transfer_whole_file(work, work->lanes, operation);

    int64_t in_flight = 0;
    for (int64_t thread = 0; thread < tuned->plan.threads; thread++) {
        in_flight += tuned->depths[thread];
        tuned->depths[thread] = 0;
    }
    work->concurrency_reached = larger(work->concurrency_reached, in_flight);
}

const struct strategy read_tuned = {
    .workload = &read_workload, .plan = plan, .start = start, .iterate = iterate};
