/* How each strategy runs a load: its kind of queue, its threads and its depth. */

#include "workloads/disk/queue.h"
#include "workloads/disk/ring.h"
#include "workloads/load/load.h"

#include <inttypes.h>

#define LARGEST_MAPPED_CHUNK (16 * KIB)

enum { TUNED_DEPTH = 32, TUNED_THREADS = 16 };

static void plan(struct work *work, const struct queue_type *queue_type, int64_t threads,
                 int64_t depth)
{
    struct load *load = load_of(work);
    int64_t chunks = load->layout.chunk_count;
    if (threads > chunks && !work->bench->concurrency_word)
        strings_add_note(work->arena, &work->warnings,
                         "%" PRId64 " threads are capped at %" PRId64 " by the number of chunks; "
                         "use more data or a smaller chunk_size",
                         threads, chunks);
    work->lane_count = smaller(threads, chunks);
    thread_team_limit_lanes(work);
    thread_team_start_tasks(work, work->lane_count, submitter_run);
    if (work->bench->concurrency_word)
        depth = smaller(depth, divide_up(chunks, work->lane_count));
    if (depth > DEEPEST_QUEUE)
        strings_add_note(work->arena, &work->warnings, "concurrency is capped at %d",
                         DEEPEST_QUEUE);
    load->depth = smaller(depth, DEEPEST_QUEUE);
    load->queue_type = queue_type;
}

static int64_t submitters_of(const struct work *work)
{
    return larger(1, work->bench->submitters);
}

static int64_t concurrency_of(const struct work *work)
{
    return work->bench->concurrency_word ? INT32_MAX : larger(1, work->bench->concurrency);
}

static void plan_blocking(struct work *work)
{
    plan(work, &blocking_queue, submitters_of(work) * concurrency_of(work), 1);
}

static void plan_mapping(struct work *work)
{
    plan(work, &mapping_queue, submitters_of(work) * concurrency_of(work), 1);
}

static void plan_ring(struct work *work)
{
    plan(work, &io_uring_queue, submitters_of(work), concurrency_of(work));
}

static void plan_aio(struct work *work)
{
    plan(work, &aio_load_queue, submitters_of(work), concurrency_of(work));
    aio_check_overlap(work, load_of(work)->depth);
}

static void plan_tuned(struct work *work)
{
    const struct load *load = load_of(work);
    int64_t processors = smaller(machine_count_processors(), load->layout.chunk_count);
    const char *mechanism = "threads";
    bool cached = work->bench->cache == CACHE_WARM && !load->sync_every && !load->writes_are_syncs;
    if (cached && !work->request->writes && load->layout.largest_chunk <= LARGEST_MAPPED_CHUNK) {
        mechanism = "mmap";
        plan(work, &mapping_queue, processors, 1);
    } else if (cached) {
        /* The page cache takes one writer per file at a time. */
        plan(work, &blocking_queue,
             load->read_percent ? processors : smaller(processors, work->file_count), 1);
    } else if (work->bench->cache == CACHE_DIRECT && !ring_obstacle()) {
        mechanism = "io_uring";
        plan(work, &io_uring_queue, smaller(processors, TUNED_THREADS), TUNED_DEPTH);
    } else if (!iocp_obstacle() && aio_overlaps(work)) {
        mechanism = "iocp";
        plan(work, &aio_load_queue, smaller(processors, TUNED_THREADS), TUNED_DEPTH);
    } else {
        plan(work, &blocking_queue, smaller(TUNED_THREADS, load->layout.chunk_count), 1);
    }
    work_choose(work, "mechanism", value_of_text(mechanism));
    work_choose(work, "threads", value_of_integer(work->lane_count));
    work_choose(work, "depth", value_of_integer(load->depth));
}

#define STRATEGY(name, obstacle, plan)                                                             \
    &(const struct strategy)                                                                       \
    {                                                                                              \
        name, obstacle, plan, .iterate = load_iterate                                              \
    }

const struct strategy *const load_strategies[] = {
    STRATEGY("sync", NULL, plan_blocking),   STRATEGY("threads", NULL, plan_blocking),
    STRATEGY("mmap", NULL, plan_mapping),    STRATEGY("io_uring", ring_obstacle, plan_ring),
    STRATEGY("aio", aio_obstacle, plan_aio), STRATEGY("iocp", iocp_obstacle, plan_aio),
    STRATEGY("tuned", NULL, plan_tuned),     NULL,
};
