/* The strategies on the system's own asynchronous I/O: `aio` on Linux, and `iocp` on Windows. */

#include "workloads/disk/queue.h"
#include "workloads/disk/transfer.h"

#include <inttypes.h>
#include <string.h>

const char *aio_obstacle(void)
{
    if (!string_is(machine_system(), "linux"))
        return iocp_obstacle() ? "only Linux has this kind of asynchronous I/O"
                               : "only Linux has this kind of asynchronous I/O; use iocp";
    if (aio_check() == 0)
        return NULL;
    return xasprintf("the kernel refuses Linux AIO (%s); check a container's seccomp profile",
                     strerror(errno));
}

const char *iocp_obstacle(void)
{
    return string_is(machine_system(), "windows") ? NULL : "only Windows has completion ports";
}

struct aio_queue *aio_open(int64_t depth)
{
    struct aio_queue *queue = aio_queue_create(depth);
    if (!queue && !iocp_obstacle())
        protocol_fail_call("create", "a completion port", errno);
    if (!queue)
        protocol_fail(RUN_UNSUPPORTED,
                      "cannot set up Linux AIO for %" PRId64 " calls: %s; lower concurrency, or "
                      "raise the sysctl fs.aio-max-nr",
                      depth, strerror(errno));
    return queue;
}

int64_t aio_check_result(int64_t result)
{
    return protocol_check(result, "submit to", "the queue");
}

bool aio_overlaps(const struct work *work)
{
    /* NTFS ends a write before it returns when that fills a part of the file for the first time. */
    bool fills_files = work->request->writes && !work->request->in_place;
    return work->bench->cache == CACHE_DIRECT && (!fills_files || iocp_obstacle());
}

void aio_check_overlap(struct work *work, int64_t depth)
{
    if (aio_overlaps(work) || depth <= 1)
        return;
    strings_add_note(
        work->arena, &work->warnings, "%s",
        iocp_obstacle() ? "Linux AIO overlaps only direct I/O, so each submitter's chunks went one "
                          "at a time; use cache \"direct\", or io_uring"
                        : "Windows is sure to overlap only direct I/O on data that exists, so "
                          "these chunks may have gone one at a time");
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
    return aio_check_result(aio_queue_finish(calls, INT64_MAX, ends));
}

static void plan(struct work *work)
{
    queue_plan(work);
    aio_check_overlap(work, work->lane_count);
}

static void iterate(struct work *work)
{
    int64_t deepest = queue_iterate(work, &(struct call_queue_type){open_calls, add, finish});
    if (aio_overlaps(work))
        work->concurrency_reached = larger(work->concurrency_reached, deepest);
}

const struct strategy disk_aio = {"aio", .obstacle = aio_obstacle, .plan = plan,
                                  .iterate = iterate};
const struct strategy disk_iocp = {"iocp", .obstacle = iocp_obstacle, .plan = plan,
                                   .iterate = iterate};
