/* The fastest way known here to do the same reading or writing. It is planned from the sizes, the
 * cache mode and the processors, never from trial runs, so that every sample of a run does the same
 * thing.
 *
 * Reading cached data into new memory is mostly page faults: huge pages remove nearly all of them,
 * and threads share the rest. Small files are mostly system calls, which io_uring batches. */

#include "workloads/disk/batch.h"
#include "workloads/disk/split.h"

/* Rough costs, only ever compared with the cost of waking a thread. */
enum {
    FILE_COST_NS = 2500,
    CHUNK_COST_NS = 300,
    COPIED_BYTES_PER_NS = 8,
    FAULTED_BYTES_PER_NS = 2,
    WORTH_A_THREAD_NS = 50000,
};

enum {
    STORAGE_THREADS = 16, /* waiting for a disk needs depth, not processors */
    WORTH_A_BATCH = 8,    /* files */
    WORTH_A_MAPPING = 64, /* chunks per file */
    FILES_PER_TURN = 16,
};

#define CACHE_SIZED_CHUNK (256 * KIB)
#define STORAGE_CHUNK MIB
#define LARGEST_MAPPED_CHUNK (16 * KIB)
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

/* What the plan depends on. */
struct task {
    bool writes;
    bool cached; /* no call waits for the disk, bar a file's fsync */
    bool reuse;
    bool random;
    bool fixed_chunks;
};

static int64_t choose_threads(const struct work *work, struct task task, bool batched)
{
    int64_t processors = work_count_processors();
    /* Read-ahead keeps the disk busy for a file, and more readers of it only get in its way. */
    if (work->reads_ahead && !batched)
        return larger(smaller(work->operations, STORAGE_THREADS), task.reuse ? 1 : processors);
    /* A batch is deep enough for a disk by itself. */
    if ((!task.cached && !batched) || json_text_is(work->settings, "fsync", "file"))
        return larger(processors, STORAGE_THREADS);
    int64_t cost =
        work->operations * FILE_COST_NS + work_count_chunks(work) * CHUNK_COST_NS +
        work->bytes / (task.reuse && !task.writes ? COPIED_BYTES_PER_NS : FAULTED_BYTES_PER_NS);
    return clamp(cost / WORTH_A_THREAD_NS, 1, processors);
}

static int64_t choose_chunk(const struct work *work, struct task task)
{
    if (task.reuse)
        return task.cached && !task.writes ? CACHE_SIZED_CHUNK : STORAGE_CHUNK;
    /* Whole huge pages, so that two threads never race to clear the same one. */
    return work->huge_pages ? BUFFER_HUGE_PAGE : CACHE_SIZED_CHUNK;
}

static void choose_memory(struct work *work, struct task task)
{
    bool kept = json_text_is(work->settings, "buffer", "keep") ||
                json_text_is(work->settings, "buffer", "concat");
    /* A huge page pays from a quarter full, but kept buffers would pile the empty parts up. */
    work->huge_pages_from = BUFFER_HUGE_PAGE / 4 * (kept ? 3 : 1);
    int64_t largest = task.reuse && task.fixed_chunks ? work->chunk_size : work->largest_file;
    work->huge_pages = largest >= work->huge_pages_from && !(task.reuse && task.cached) &&
                       buffer_huge_pages_offered();
    if (!task.fixed_chunks)
        work->chunk_size = smaller(work->chunk_size, choose_chunk(work, task));
    /* For small chunks the call costs more than the copy, and a mapping needs none. */
    work->maps_files = task.cached && !task.writes && work->chunk_size <= LARGEST_MAPPED_CHUNK &&
                       work_count_chunks(work) >= WORTH_A_MAPPING * work->operations;
}

static json_t *describe(const struct work *work, const struct split_plan *plan)
{
    const char *mechanism = plan->read_batch    ? "io_uring"
                            : work->maps_files  ? "mmap"
                            : plan->threads > 1 ? "threads"
                                                : "sync";
    json_t *chosen = json_pack("{s:s, s:I, s:I, s:b}", "mechanism", mechanism, "threads",
                               (json_int_t)plan->threads, "chunk_size",
                               (json_int_t)work->chunk_size, "huge_pages", work->huge_pages);
    if (plan->read_batch)
        json_set_integer(chosen, "batch_files", BATCH_FILES);
    if (work->reads_ahead)
        json_object_set_new(chosen, "read_ahead", json_true());
    if (work->reserves_space)
        json_object_set_new(chosen, "fallocate", json_true());
    if (work->writes_behind)
        json_object_set_new(chosen, "write_behind", json_true());
    return chosen;
}

static void plan(struct work *work)
{
    const json_t *settings = work->settings;
    const struct task task = {
        .writes = json_text_is(settings, "workload", "write"),
        .cached =
            json_text_is(settings, "cache", "warm") && !json_text_is(settings, "fsync", "chunk"),
        .reuse = json_text_is(settings, "buffer", "reuse"),
        .random = json_text_is(settings, "access", "random"),
        .fixed_chunks = json_object_get(settings, "chunk_size"),
    };
    choose_memory(work, task);
    /* The page cache takes one writer per file at a time. Direct writes go side by side, but only
     * into space that the file has already. */
    work->reads_ahead = !task.random && json_text_is(settings, "cache", "cold");
    bool whole_files = (task.writes && task.cached) || (work->reads_ahead && task.reuse);
    work->reserves_space = task.writes && !task.cached;
    work->writes_behind =
        task.writes && whole_files && !task.random && json_text_is(settings, "fsync", "file");
    bool batched = !task.writes &&
                   work->largest_file <= smaller(work->chunk_size, LARGEST_BATCHED_FILE) &&
                   work->operations >= WORTH_A_BATCH && batch_available();
    int64_t threads = smaller(choose_threads(work, task, batched),
                              whole_files ? work->operations : work_count_chunks(work));

    struct tuned *tuned = work->strategy_state = xcalloc(1, sizeof *tuned);
    tuned->plan = (struct split_plan){
        .threads = threads,
        .lanes_per_thread = batched ? BATCH_FILES : 1,
        .whole_files = whole_files,
        .batch = batched ? BATCH_FILES : FILES_PER_TURN,
        .read_batch = batched ? read_batch : NULL,
    };
    tuned->depths = xcalloc((size_t)threads, sizeof *tuned->depths);
    tuned->batches = xcalloc((size_t)threads, sizeof(struct batch *));
    work->lane_count = threads * tuned->plan.lanes_per_thread;
    work->chosen = describe(work, &tuned->plan);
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
            blocking_whole_file(work, work->lanes, operation);

    int64_t in_flight = 0;
    for (int64_t thread = 0; thread < tuned->plan.threads; thread++) {
        in_flight += tuned->depths[thread];
        tuned->depths[thread] = 0;
    }
    work->concurrency_reached = larger(work->concurrency_reached, in_flight);
}

DISK_STRATEGY(tuned, .plan = plan, .start = start, .iterate = iterate);
