/* libdeflate on every processor, longest task first so that all threads end together. A file that
 * would keep one thread busy long after the others is cut into gzip members, which any gzip reads
 * as one file. */

#include "worker/thread_team.h"
#include "workloads/gzip/compress.h"

#include <stdatomic.h>
#include <stdlib.h>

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
    struct thread_team *thread_team;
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

static void perform(struct work *work, struct lane *lane, int64_t number)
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
        codec_compress(compress_codec(work, lane), input.data, task->length, member->output.data);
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

static void plan(struct work *work)
{
    struct tuned *tuned = work->strategy_state = xcalloc(1, sizeof *tuned);
    int64_t threads = clamp(work->bytes / WORTH_A_THREAD, 1, work_count_processors());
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
    work->chosen =
        json_pack("{s:s, s:I, s:s}", "mechanism", work->lane_count > 1 ? "threads" : "sync",
                  "threads", (json_int_t)work->lane_count, "codec", "libdeflate");
    if (tasks > work->operations)
        json_set_integer(work->chosen, "member_size", member_size);
}

static void start(struct work *work)
{
    struct tuned *tuned = work->strategy_state;
    tuned->thread_team = thread_team_create_for_tasks(work, tuned->task_count, perform);
}

static void iterate(struct work *work)
{
    const struct tuned *tuned = work->strategy_state;
    thread_team_run(tuned->thread_team);
}

const struct strategy gzip_tuned = {
    .workload = &gzip_workload, .plan = plan, .start = start, .iterate = iterate};
