/* The blocking strategies of `gzip`, and what happens off the clock. */

#include "workloads/gzip/native.h"

#include "worker/thread_team.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct buffer_style plain = {.alignment = 1};

struct output_path compress_output_path(const struct work *work, int64_t operation)
{
    struct output_path path;
    snprintf(path.text, sizeof path.text, "%s/%" PRId64 ".gz", work->request->output_directory,
             operation);
    return path;
}

struct codec *codec_of(const struct work *work, const struct lane *lane)
{
    return (struct codec *)work->workload_state + (lane - work->lanes);
}

struct buffer compress_allocate(int64_t size)
{
    return buffer_allocate(&plain, size);
}

static void compress_close(int fd)
{
    protocol_check(or_errno(close(fd)), "close", "a file");
}

static void compress_read(const struct file *file, int64_t offset, int64_t length, char *into)
{
    int fd =
        (int)protocol_check(or_errno(open(file->path, COMPRESS_SOURCE_FLAGS)), "open", file->path);
    for (int64_t done = 0; done < length;) {
        ssize_t got = pread(fd, into + done, (size_t)(length - done), offset + done);
        if (!got)
            work_fail_resized(file);
        done += protocol_check(or_errno(got), "read", file->path);
    }
    compress_close(fd);
}

static int compress_create(const struct work *work, int64_t operation)
{
    struct output_path path = compress_output_path(work, operation);
    int fd = open(path.text, COMPRESS_OUTPUT_FLAGS, COMPRESS_OUTPUT_MODE);
    return (int)protocol_check(or_errno(fd), "create", path.text);
}

static void compress_write(int fd, const char *data, int64_t length)
{
    protocol_check(or_errno(files_write_all(fd, data, (size_t)length)), "write", "the output");
}

static void compress_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    const struct file *file = work_file(work, operation);
    struct buffer input = compress_allocate(file->size);
    struct buffer output = compress_allocate(codec_bound(file->size));
    compress_read(file, 0, file->size, input.data);
    int64_t length = codec_compress(codec_of(work, lane), input.data, file->size, output.data);
    int fd = compress_create(work, operation);
    compress_write(fd, output.data, length);
    compress_close(fd);
    buffer_release(&output);
    buffer_release(&input);
    lane->bytes += file->size;
    lane->operations++;
}
/* `tuned`: libdeflate on every processor, longest task first so that all threads end together. A
 * file that would keep one thread busy long after the others is cut into gzip members, which any
 * gzip reads as one file. */

/* Each member starts without history, which costs about 0.3% at the smallest size. */
#define SMALLEST_MEMBER MIB
#define LARGEST_MEMBER (64 * MIB)
#define WORTH_A_THREAD (16 * KIB)

struct member {
    struct buffer output;
    int64_t length;
};

struct cut_file {
    int64_t count;
    atomic_int_fast64_t compressed;
    struct member members[];
};

struct task {
    int64_t operation;
    int64_t offset;
    int64_t length;
    struct cut_file *cut; /* NULL for a whole file */
    struct member *member;
};

struct tuned {
    struct task *tasks;
    int64_t task_count;
};

static void write_members(struct work *work, const struct task *task, struct lane *lane)
{
    struct cut_file *cut = task->cut;
    int fd = compress_create(work, task->operation);
    for (struct member *member = cut->members; member < cut->members + cut->count; member++) {
        compress_write(fd, member->output.data, member->length);
        buffer_release(&member->output);
    }
    compress_close(fd);
    atomic_store(&cut->compressed, 0);
    lane->operations++;
}

static void perform_task(struct work *work, struct lane *lane, int64_t number)
{
    const struct tuned *tuned = work->strategy_state;
    const struct task *task = &tuned->tasks[number];
    if (!task->cut) {
        compress_whole_file(work, lane, task->operation);
        return;
    }
    struct buffer input = compress_allocate(task->length);
    struct member *member = task->member;
    compress_read(work_file(work, task->operation), task->offset, task->length, input.data);
    member->output = compress_allocate(codec_bound(task->length));
    member->length =
        codec_compress(codec_of(work, lane), input.data, task->length, member->output.data);
    buffer_release(&input);
    lane->bytes += task->length;
    if (atomic_fetch_add(&task->cut->compressed, 1) == task->cut->count - 1)
        write_members(work, task, lane);
}

static int64_t count_members(int64_t size, int64_t member_size)
{
    return larger(1, size / member_size);
}

static void add_tasks(struct tuned *tuned, int64_t operation, int64_t size, int64_t count)
{
    struct cut_file *cut =
        count > 1 ? xcalloc(1, sizeof *cut + (size_t)count * sizeof *cut->members) : NULL;
    if (cut)
        cut->count = count;
    int64_t length = divide_up(size, count);
    for (int64_t i = 0; i < count; i++)
        tuned->tasks[tuned->task_count++] =
            (struct task){operation, i * length, smaller(length, size - i * length), cut,
                          cut ? &cut->members[i] : NULL};
}

/* The members of a file stay together, since its output is held until the last is done. */
static int64_t weight_of(const struct task *task)
{
    return task->cut ? INT64_MAX - task->operation : task->length;
}

static int longest_first(const void *left, const void *right)
{
    int64_t a = weight_of(left);
    int64_t b = weight_of(right);
    return (a < b) - (a > b);
}

static void plan_tuned(struct work *work)
{
    struct tuned *tuned = work->strategy_state = xcalloc(1, sizeof *tuned);
    int64_t threads = clamp(work->bytes / WORTH_A_THREAD, 1, machine_count_processors());
    int64_t member_size = clamp(work->bytes / threads / 2, SMALLEST_MEMBER, LARGEST_MEMBER);
    int64_t tasks = 0;
    for (int64_t operation = 0; operation < work->operations; operation++)
        tasks += count_members(work_file(work, operation)->size, member_size);
    tuned->tasks = xcalloc((size_t)tasks, sizeof *tuned->tasks);
    for (int64_t operation = 0; operation < work->operations; operation++) {
        int64_t size = work_file(work, operation)->size;
        add_tasks(tuned, operation, size, count_members(size, member_size));
    }
    qsort(tuned->tasks, (size_t)tasks, sizeof *tuned->tasks, longest_first);

    work->lane_count = smaller(threads, tasks);
    work_choose(work, "mechanism", value_of_text(work->lane_count > 1 ? "threads" : "sync"));
    work_choose(work, "threads", value_of_integer(work->lane_count));
    work_choose(work, "codec", value_of_text("libdeflate"));
    if (tasks > work->operations)
        work_choose(work, "member_size", value_of_integer(member_size));
}

static void start_tuned(struct work *work)
{
    const struct tuned *tuned = work->strategy_state;
    thread_team_start_tasks(work, tuned->task_count, perform_task);
}

static const struct strategy gzip_tuned = {
    .name = "tuned", .plan = plan_tuned, .start = start_tuned, .iterate = thread_team_iterate};

static void prepare(struct work *work)
{
    struct gzip_settings settings = gzip_settings_of(work->bench);
    if (work->strategy == &gzip_tuned)
        settings.codec = CODEC_LIBDEFLATE;
    struct codec *codecs = work->workload_state = xcalloc((size_t)work->lane_count, sizeof *codecs);
    for (int64_t i = 0; i < work->lane_count; i++)
        codecs[i].settings = settings;
    buffer_set_up(&plain);
}

/* Overwriting a file instead would make ext4 write it back at once, on the clock. */
static void reset(struct work *work)
{
    if (files_empty_directory(AT_FDCWD, work->request->output_directory))
        protocol_fail_call("empty", work->request->output_directory, errno);
}

const struct native_workload gzip_native = {
    .name = "gzip",
    .strategies = (const struct strategy *const[]){&sync_strategy, &gzip_async, &gzip_stream,
                                                   &threads_strategy, &gzip_tuned, NULL},
    .prepare = prepare,
    .reset = reset,
    .perform = compress_whole_file,
};
