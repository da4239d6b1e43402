/* An event loop over libuv's pool: each call on a file waits for the one before it. */

#include "workloads/disk/pooled.h"

static void on_chunk(struct pooled_file *file);

static void continue_at(struct pooled_file *file, int64_t position)
{
    if (position < file->transfer.file->size)
        pooled_move(file, position, on_chunk);
    else
        pooled_close(file);
}

static void on_chunk(struct pooled_file *file)
{
    transfer_arrived(&file->transfer, file->lane, &file->chunk);
    continue_at(file, file->chunk.position + file->chunk.length);
}

static void on_open(struct pooled_file *file)
{
    continue_at(file, 0);
}

static void start(struct work *work)
{
    pooled_start(work, on_open);
}

DISK_STRATEGY(async, .plan = loop_plan, .start = start, .iterate = pooled_iterate);
