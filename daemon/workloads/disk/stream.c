/* As `async`, but as a stream: the producer runs one chunk ahead of the consumer and no further,
 * and a reader learns of the end from a read that returns nothing. */

#include "workloads/disk/pooled.h"

static void on_chunk(struct pooled_file *file);

static void produce(struct pooled_file *file, int64_t position)
{
    if (position < file->transfer.file->size)
        pooled_move(file, position, on_chunk);
    else if (io_options_of(file->transfer.work)->writes)
        pooled_close(file);
    else
        pooled_read_end(file, pooled_close);
}

static void on_chunk(struct pooled_file *file)
{
    struct chunk ready = file->chunk;
    /* A reused buffer is the whole queue: the producer has to wait until it is consumed. */
    bool room_ahead = ready.data != file->lane->buffer;
    if (room_ahead)
        produce(file, ready.position + ready.length);
    transfer_arrived(&file->transfer, file->lane, &ready);
    if (!room_ahead)
        produce(file, ready.position + ready.length);
}

static void on_open(struct pooled_file *file)
{
    produce(file, 0);
}

static void start(struct work *work)
{
    pooled_start(work, on_open);
}

DISK_STRATEGY(stream, .plan = loop_plan, .start = start, .iterate = pooled_iterate);
