/* `copy` in the worker. The daemon checks the copies. */

#include "worker/loop.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Large enough for large pages in the page cache, and small enough for the processor's cache. */
#define TUNED_CHUNK (512 * KIB)

enum { STORAGE_THREADS = 16, FILE_COST_NS = 10000, BYTES_PER_NS = 2, WORTH_A_THREAD_NS = 100000 };

struct copy {
    const struct file *file;
    const char *path;
    int from;
    int to;
};

/* Returns the bytes that it copied. */
typedef int64_t mover(const struct work *work, struct lane *lane, const struct copy *copy);

struct copying {
    const char **paths; /* of each operation's new file */
    mover *move;
    enum kernel_copy call; /* for in_kernel() */
    bool needs_buffers;
};

static struct copying *copying_of(const struct work *work)
{
    return work->workload_state;
}

static void write_all(const struct copy *copy, const char *data, int64_t length)
{
    protocol_check(or_errno(files_write_all(copy->to, data, (size_t)length)), "write", copy->path);
}

static int64_t through_buffer(const struct work *work, struct lane *lane, const struct copy *copy)
{
    int64_t copied = 0;
    for (int64_t got = 1; got && copied < copy->file->size; copied += got) {
        got = protocol_check(or_errno(read(copy->from, lane->buffer,
                                           (size_t)smaller(work->chunk_size, LARGEST_CALL))),
                             "read", copy->file->path);
        write_all(copy, lane->buffer, got);
    }
    return copied;
}

static int64_t from_mapping(const struct work *work, struct lane *lane, const struct copy *copy)
{
    size_t size = (size_t)copy->file->size;
    if (!size)
        return 0;
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, copy->from, 0);
    if (data == MAP_FAILED)
        protocol_fail_call("map", copy->file->path, errno);
    write_all(copy, data, copy->file->size);
    munmap(data, size);
    return copy->file->size;
}

static int64_t in_kernel(const struct work *work, struct lane *lane, const struct copy *copy)
{
    int64_t copied = 0;
    for (int64_t got = 1; got && copied < copy->file->size; copied += got) {
        got = files_copy_part(copying_of(work)->call, copy->from, copy->to,
                              copy->file->size - copied);
        if (got < 0 && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EINVAL))
            protocol_fail(RUN_UNSUPPORTED, "this system or file system has no %s",
                          work->bench->strategy);
        protocol_check(or_errno(got), "copy", copy->file->path);
    }
    return copied;
}

/* The file system then need not find room for each page as it comes. That gains more than any copy
 * within the kernel does. */
static int64_t into_reserved_space(const struct work *work, struct lane *lane,
                                   const struct copy *copy)
{
    if (copy->file->size > work->chunk_size)
        files_reserve_space(copy->to, copy->file->size);
    return through_buffer(work, lane, copy);
}

static void copy_file(struct work *work, struct lane *lane, int64_t operation)
{
    const struct copying *copying = copying_of(work);
    struct copy copy = {work_file(work, operation), .path = copying->paths[operation]};
    copy.from =
        (int)protocol_check(or_errno(open(copy.file->path, O_RDONLY)), "open", copy.file->path);
    copy.to = (int)protocol_check(or_errno(open(copy.path, O_WRONLY | O_CREAT | O_EXCL, 0644)),
                                  "create", copy.path);
    lane->bytes += copying->move(work, lane, &copy);
    if (work->bench->fsync == FSYNC_FILE)
        protocol_check(or_errno(files_sync(copy.to, false)), "sync", copy.path);
    protocol_check(or_errno(close(copy.to)), "close", copy.path);
    close(copy.from);
    lane->operations++;
}

static void set_up(struct work *work)
{
    struct copying *copying = work->workload_state = ARENA_NEW(work->arena, struct copying, 1);
    *copying = (struct copying){ARENA_NEW(work->arena, const char *, (size_t)work->operations),
                                through_buffer, .needs_buffers = true};
    for (int64_t i = 0; i < work->operations; i++)
        copying->paths[i] =
            arena_printf(work->arena, "%s/%" PRId64, work->request->output_directory, i);
}

static void prepare(struct work *work)
{
    struct buffer_style style = {.alignment = 1};
    for (int64_t i = 0; copying_of(work)->needs_buffers && i < work->lane_count; i++) {
        work->lanes[i].buffer = buffer_allocate(&style, work->chunk_size).data;
        memset(work->lanes[i].buffer, 1, (size_t)work->chunk_size);
    }
}

static void reset(struct work *work)
{
    const char *directory = work->request->output_directory;
    protocol_check(or_errno(files_empty_directory(AT_FDCWD, directory)), "empty", directory);
}

static void plan_without_buffers(struct work *work, mover *move, enum kernel_copy call)
{
    *copying_of(work) = (struct copying){copying_of(work)->paths, move, call, false};
    threads_strategy.plan(work);
}

static void plan_mapping(struct work *work)
{
    plan_without_buffers(work, from_mapping, KERNEL_COPY_DATA);
}

static void plan_range(struct work *work)
{
    plan_without_buffers(work, in_kernel, KERNEL_COPY_OR_SHARE);
}

static void plan_sendfile(struct work *work)
{
    plan_without_buffers(work, in_kernel, KERNEL_COPY_DATA);
}

/* A file system takes one write to a file at a time, so each file stays with one thread. */
static void plan_tuned(struct work *work)
{
    copying_of(work)->move = into_reserved_space;
    work->chunk_size = smaller(work->chunk_size, TUNED_CHUNK);
    int64_t cost = work->operations * FILE_COST_NS + work->bytes / BYTES_PER_NS;
    bool waits_for_disk = work->bench->cache == CACHE_COLD || work->bench->fsync == FSYNC_FILE;
    int64_t threads = waits_for_disk
                          ? larger(machine_count_processors(), STORAGE_THREADS)
                          : clamp(cost / WORTH_A_THREAD_NS, 1, machine_count_processors());
    work->lane_count = smaller(threads, work->operations);
    thread_team_start_tasks(work, work->operations, copy_file);
    work_choose(work, "threads", value_of_integer(work->lane_count));
}

struct pooled_copy {
    uv_work_t request;
    struct work *work;
    int64_t operation;
};

/* The sync shares the copy's trip to the pool, since libuv's call hides its descriptor. */
static void copy_on_pool(uv_work_t *request)
{
    const struct pooled_copy *task = request->data;
    const char *path = copying_of(task->work)->paths[task->operation];
    uv_fs_t call;
    protocol_check(
        uv_fs_copyfile(NULL, &call, work_file(task->work, task->operation)->path, path, 0, NULL),
        "copy to", path);
    uv_fs_req_cleanup(&call);
    if (task->work->bench->fsync != FSYNC_FILE)
        return;
    int fd = (int)protocol_check(or_errno(open(path, O_WRONLY)), "open", path);
    protocol_check(or_errno(files_sync(fd, false)), "sync", path);
    close(fd);
}

static void after_copy(uv_work_t *request, int status);

static void copy_next(struct pooled_copy *task)
{
    struct work *work = task->work;
    if (work->next_operation == work->operations)
        return;
    task->operation = work->next_operation++;
    work->pool_round_trips++;
    uv_queue_work(&event_loop, &task->request, copy_on_pool, after_copy);
}

static void after_copy(uv_work_t *request, int status)
{
    struct pooled_copy *task = request->data;
    task->work->lanes->bytes += work_file(task->work, task->operation)->size;
    task->work->lanes->operations++;
    copy_next(task);
}

static void plan_pooled(struct work *work)
{
    copying_of(work)->needs_buffers = false;
    loop_plan(work);
    work->strategy_state = ARENA_NEW(work->arena, struct pooled_copy, (size_t)work->lane_count);
}

static void fill_lanes(struct work *work)
{
    struct pooled_copy *tasks = work->strategy_state;
    work->concurrency_reached = work->lane_count;
    for (struct pooled_copy *task = tasks; task < tasks + work->lane_count; task++) {
        *task = (struct pooled_copy){.request.data = task, .work = work};
        copy_next(task);
    }
}

static const struct strategy pooled = {
    .name = "async", .plan = plan_pooled, .iterate = loop_iterate, .begin = fill_lanes};
static const struct strategy mapped = {
    .name = "mmap", .plan = plan_mapping, .iterate = thread_team_iterate};
static const struct strategy range = {.name = "copy_file_range",
                                      .obstacle = files_copy_obstacle,
                                      .plan = plan_range,
                                      .iterate = thread_team_iterate};
static const struct strategy sent = {.name = "sendfile",
                                     .obstacle = files_copy_obstacle,
                                     .plan = plan_sendfile,
                                     .iterate = thread_team_iterate};
static const struct strategy tuned = {
    .name = "tuned", .plan = plan_tuned, .iterate = thread_team_iterate};
static const struct strategy *const strategies[] = {
    &sync_strategy, &threads_strategy, &pooled, &mapped, &range, &sent, &tuned, NULL};

const struct native_workload copy_native = {
    .name = "copy",
    .strategies = strategies,
    .set_up = set_up,
    .prepare = prepare,
    .reset = reset,
    .perform = copy_file,
};
