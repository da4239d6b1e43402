/* The `aio` strategy, on Linux's asynchronous I/O. */

#include "workloads/disk/queue.h"
#include "workloads/disk/transfer.h"

#include <inttypes.h>
#include <string.h>

const char *aio_obstacle(void)
{
    if (aio_check() == 0)
        return NULL;
    return xasprintf("the kernel refuses Linux AIO (%s); check a container's seccomp profile",
                     strerror(errno));
}

struct aio_queue *aio_open(int64_t depth)
{
    struct aio_queue *queue = aio_queue_create(depth);
    if (!queue)
        protocol_fail(RUN_UNSUPPORTED,
                      "cannot set up Linux AIO for %" PRId64 " calls: %s; lower concurrency, or "
                      "raise the sysctl fs.aio-max-nr",
                      depth, strerror(errno));
    return queue;
}

void aio_check_overlap(struct work *work, int64_t depth)
{
    if (work->bench->cache != CACHE_DIRECT && depth > 1)
        strings_add_note(work->arena, &work->warnings,
                         "Linux AIO overlaps only direct I/O, so each submitter's chunks went one "
                         "at a time; use cache \"direct\", or io_uring");
}

static void *open_calls(int64_t depth)
{
    return aio_open(depth);
}

static void add(void *calls, struct aio_call call)
{
    aio_queue_add(calls, call);
}

static int64_t finish(void *calls, struct aio_end *ends)
{
    return protocol_check(aio_queue_finish(calls, INT64_MAX, ends), "submit to", "Linux AIO");
}

static void plan(struct work *work)
{
    queue_plan(work);
    aio_check_overlap(work, work->lane_count);
}

static void iterate(struct work *work)
{
    int64_t deepest = queue_iterate(work, &(struct call_queue_type){open_calls, add, finish});
    if (work->bench->cache == CACHE_DIRECT)
        work->concurrency_reached = larger(work->concurrency_reached, deepest);
}

const struct strategy disk_aio = {"aio", .obstacle = aio_obstacle, .plan = plan,
                                  .iterate = iterate};
