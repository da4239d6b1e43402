/* An event loop over libuv's pool: each call on a file waits for the one before it. */

#include "worker/read/pooled.h"

static void on_chunk(struct pooled_file *file);

static void continue_at(struct pooled_file *file, int64_t offset)
{
    if (offset < file->transfer.file->size)
        pooled_read(file, offset, on_chunk);
    else
        pooled_close(file);
}

static void on_chunk(struct pooled_file *file)
{
    transfer_arrived(&file->transfer, file->lane, &file->chunk);
    continue_at(file, file->chunk.offset + file->chunk.length);
}

static void on_open(struct pooled_file *file)
{
    continue_at(file, 0);
}

static void start(struct work *work)
{
    pooled_start(work, on_open);
}

const struct strategy read_async = {
    .workload = &read_workload, .plan = loop_plan, .start = start, .iterate = pooled_iterate};
