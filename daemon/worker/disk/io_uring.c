/* One thread keeps `concurrency` chunks in flight on an io_uring. */

#include "worker/read/transfer.h"
#include "worker/ring.h"

#ifdef HAVE_LIBURING

#include <stdlib.h>

enum { DEEPEST_QUEUE = 32768 }; /* the kernel's limit */

struct open_file {
    struct transfer transfer;
    int64_t next_offset;
    int64_t bytes_left;
};

struct slot {
    struct open_file *file;
    struct chunk chunk;
    struct lane *lane;
};

struct reader {
    struct io_uring ring;
    int64_t next_operation;
    struct open_file *current; /* has chunks left to ask for */
    int64_t in_flight;
    struct slot slots[];
};

static void finish_file(struct open_file *file, struct lane *lane)
{
    transfer_close(&file->transfer);
    transfer_end(&file->transfer, lane);
    free(file);
}

static void queue_read(struct reader *reader, struct slot *slot)
{
    const struct transfer *transfer = &slot->file->transfer;
    const struct chunk *chunk = &slot->chunk;
    struct io_uring_sqe *entry = io_uring_get_sqe(&reader->ring);
    io_uring_prep_read(entry, transfer->fd, chunk->data + chunk->filled,
                       transfer_request_size(transfer, chunk),
                       (uint64_t)(chunk->offset + chunk->filled));
    io_uring_sqe_set_data(entry, slot);
    reader->in_flight++;
}

static void queue_next_chunk(struct work *work, struct reader *reader, struct slot *slot)
{
    while (!reader->current) {
        if (reader->next_operation == work->operations)
            return;
        struct open_file *file = xcalloc(1, sizeof *file);
        transfer_begin(&file->transfer, work, reader->next_operation++);
        transfer_open(&file->transfer);
        file->bytes_left = file->transfer.file->size;
        if (file->bytes_left)
            reader->current = file;
        else
            finish_file(file, slot->lane);
    }
    struct open_file *file = slot->file = reader->current;
    slot->chunk = transfer_place(&file->transfer, slot->lane, file->next_offset);
    file->next_offset += slot->chunk.length;
    if (file->next_offset == file->transfer.file->size)
        reader->current = NULL;
    queue_read(reader, slot);
}

static void complete(struct work *work, struct reader *reader, struct slot *slot, int result)
{
    struct open_file *file = slot->file;
    reader->in_flight--;
    if (!transfer_advance(&file->transfer, &slot->chunk, result)) {
        queue_read(reader, slot);
        return;
    }
    transfer_arrived(&file->transfer, slot->lane, &slot->chunk);
    file->bytes_left -= slot->chunk.length;
    if (!file->bytes_left)
        finish_file(file, slot->lane);
    queue_next_chunk(work, reader, slot);
}

static void iterate(struct work *work)
{
    struct reader *reader = work->strategy_state;
    reader->next_operation = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        queue_next_chunk(work, reader, &reader->slots[i]);
    work->concurrency_reached = larger(work->concurrency_reached, reader->in_flight);

    while (reader->in_flight) {
        ring_submit_and_wait(&reader->ring, 1);
        unsigned head;
        unsigned seen = 0;
        struct io_uring_cqe *done;
        io_uring_for_each_cqe (&reader->ring, head, done) {
            complete(work, reader, io_uring_cqe_get_data(done), done->res);
            seen++;
        }
        io_uring_cq_advance(&reader->ring, seen);
    }
}

static void plan(struct work *work)
{
    work_limit_lanes(work, work_count_chunks(work),
                     "chunks; use more data or a smaller chunk_size");
    if (work->lane_count > DEEPEST_QUEUE) {
        work->lane_count = DEEPEST_QUEUE;
        json_add_note(work->warnings, "concurrency is capped at a ring's %d entries",
                      DEEPEST_QUEUE);
    }
}

static void start(struct work *work)
{
    struct reader *reader = work->strategy_state =
        xcalloc(1, sizeof *reader + (size_t)work->lane_count * sizeof *reader->slots);
    ring_init(&reader->ring, (unsigned)work->lane_count);
    for (int64_t i = 0; i < work->lane_count; i++)
        reader->slots[i].lane = &work->lanes[i];
}

const struct strategy read_io_uring = {.workload = &read_workload,
                                       .obstacle = ring_obstacle,
                                       .plan = plan,
                                       .start = start,
                                       .iterate = iterate};

#else

const struct strategy read_io_uring = {.workload = &read_workload, .obstacle = ring_obstacle};

#endif
