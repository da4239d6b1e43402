#include "workloads/disk/split.h"

#include "worker/thread_team.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Long enough for read-ahead to work and for threads to keep out of each other's page tables. */
#define LONGEST_SLICE (8 * MIB)

struct shared_file {
    struct transfer transfer;
    int64_t slice;
    int64_t next_offset;
    atomic_int_fast64_t bytes_left;
};

struct split {
    struct work *work;
    struct split_plan plan;
    struct thread_team *thread_team;
    pthread_mutex_t lock;
    int64_t next_operation;
    struct shared_file *current; /* has slices left to hand out */
};

/* A slice of a shared file, or else a run of whole files. */
struct share {
    struct shared_file *file;
    int64_t from;
    int64_t to;
};

static struct shared_file *open_shared(const struct split *split, int64_t operation)
{
    struct shared_file *file = xcalloc(1, sizeof *file);
    transfer_begin(&file->transfer, split->work, operation);
    blocking_open(&file->transfer);
    int64_t size = file->transfer.file->size;
    int64_t even_share = smaller(divide_up(size, split->plan.threads), LONGEST_SLICE);
    file->slice = round_up(even_share, split->work->chunk_size);
    atomic_init(&file->bytes_left, size);
    return file;
}

static bool is_small(const struct split *split, int64_t operation)
{
    const struct work *work = split->work;
    return operation < work->operations &&
           (split->plan.whole_files || work_file(work, operation)->size <= work->chunk_size);
}

static struct share take_small_files(struct split *split)
{
    const struct work *work = split->work;
    /* Batches shrink towards the end, so that no thread is left with a long one. */
    int64_t left = work->operations - split->next_operation;
    int64_t most = smaller(divide_up(left, split->plan.threads), split->plan.batch);
    struct share share = {.from = split->next_operation};
    for (int64_t bytes = 0; most && bytes < MIB && is_small(split, split->next_operation); most--)
        bytes += work_file(work, split->next_operation++)->size;
    share.to = split->next_operation;
    return share;
}

static struct share take_slice(struct split *split)
{
    struct shared_file *file = split->current;
    int64_t size = file->transfer.file->size;
    struct share share = {file, file->next_offset, smaller(file->next_offset + file->slice, size)};
    file->next_offset = share.to;
    if (share.to == size)
        split->current = NULL;
    return share;
}

static struct share take_share(struct split *split)
{
    const struct work *work = split->work;
    pthread_mutex_lock(&split->lock);
    if (!split->current && split->next_operation < work->operations &&
        !is_small(split, split->next_operation))
        split->current = open_shared(split, split->next_operation++);
    struct share share = split->current ? take_slice(split) : take_small_files(split);
    pthread_mutex_unlock(&split->lock);
    return share;
}

static void move_slice(struct share share, struct lane *lane)
{
    struct shared_file *file = share.file;
    blocking_move_range(&file->transfer, lane, share.from, share.to);
    int64_t length = share.to - share.from;
    if (atomic_fetch_sub(&file->bytes_left, length) != length)
        return;
    blocking_close(&file->transfer);
    transfer_end(&file->transfer, lane);
    free(file);
}

static void move_shares(void *context, int64_t thread)
{
    struct split *split = context;
    struct work *work = split->work;
    struct lane *lane = &work->lanes[thread * split->plan.lanes_per_thread];
    for (struct share share; share = take_share(split), share.from < share.to;) {
        if (share.file)
            move_slice(share, lane);
        else if (split->plan.read_batch)
            split->plan.read_batch(work, thread, share.from, share.to - share.from);
        else
            for (int64_t operation = share.from; operation < share.to; operation++)
                blocking_whole_file(work, lane, operation);
    }
}

struct split *split_create(struct work *work, struct split_plan plan)
{
    struct split *split = xcalloc(1, sizeof *split);
    split->work = work;
    split->plan = plan;
    pthread_mutex_init(&split->lock, NULL);
    split->thread_team = thread_team_create(work, plan.threads, move_shares, split);
    return split;
}

void split_iterate(struct split *split)
{
    split->next_operation = 0;
    thread_team_run(split->thread_team);
}
