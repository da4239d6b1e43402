/* The `io_uring` strategy, in which one thread keeps `concurrency` chunks in flight, and the
 * batches of small files that `tuned` reads. */

#include "workloads/disk/ring.h"
#include "workloads/disk/transfer.h"

#ifdef HAVE_LIBURING

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct slot {
    enum stage { FREE, MOVING, SYNCING_CHUNK, SYNCING_FILE } stage;
    struct transfer *transfer;
    struct chunk chunk;
    struct lane *lane;
    int64_t sync_began_ns;
};

struct queue {
    struct io_uring ring;
    struct transfer *current; /* has chunks left to ask for */
    int64_t in_flight;
    struct slot slots[];
};

static void submit(struct queue *queue, struct slot *slot, enum stage stage)
{
    const struct transfer *transfer = slot->transfer;
    const struct chunk *chunk = &slot->chunk;
    struct io_uring_sqe *entry = io_uring_get_sqe(&queue->ring);
    if (stage == MOVING)
        io_uring_prep_rw(transfer->io->writes ? IORING_OP_WRITE : IORING_OP_READ, entry,
                         transfer->fd, chunk->data + chunk->filled,
                         transfer_request_size(transfer, chunk),
                         (uint64_t)(chunk->offset + chunk->filled));
    else
        io_uring_prep_fsync(entry, transfer->fd,
                            transfer->io->syncs_data_only ? IORING_FSYNC_DATASYNC : 0);
    if (stage != MOVING)
        slot->sync_began_ns = transfer_sync_begins(transfer);
    io_uring_sqe_set_data(entry, slot);
    slot->stage = stage;
    queue->in_flight++;
}

static void finish_file(struct queue *queue, struct slot *slot, bool synced)
{
    if (!synced)
        blocking_trim(slot->transfer);
    if (!synced && transfer_needs_last_sync(slot->transfer)) {
        submit(queue, slot, SYNCING_FILE);
        return;
    }
    transfer_check(slot->transfer, "close", or_errno(close(slot->transfer->fd)));
    transfer_end(slot->transfer, slot->lane);
    free(slot->transfer);
}

/* Gives a free slot the next chunk, if there is one. */
static void fill_slot(struct work *work, struct queue *queue, struct slot *slot)
{
    while (slot->stage == FREE && !queue->current && work->next_operation < work->operations) {
        slot->transfer = xmalloc(sizeof *slot->transfer);
        transfer_begin(slot->transfer, work, work->next_operation++);
        blocking_open(slot->transfer);
        if (slot->transfer->bytes_left)
            queue->current = slot->transfer;
        else
            finish_file(queue, slot, false);
    }
    if (slot->stage != FREE || !queue->current)
        return;
    struct transfer *transfer = slot->transfer = queue->current;
    slot->chunk = transfer_place(transfer, slot->lane, transfer->next_position);
    transfer->next_position += slot->chunk.length;
    if (transfer->next_position == transfer->file->size)
        queue->current = NULL;
    submit(queue, slot, MOVING);
}

static void take_completion(struct queue *queue, struct slot *slot, int result)
{
    struct transfer *transfer = slot->transfer;
    enum stage done = slot->stage;
    slot->stage = FREE;
    queue->in_flight--;
    if (done != MOVING)
        transfer_synced(transfer, slot->sync_began_ns, result);

    if (done == SYNCING_FILE) {
        finish_file(queue, slot, true);
    } else if (done == MOVING && !transfer_advance(transfer, &slot->chunk, result)) {
        submit(queue, slot, MOVING);
    } else if (done == MOVING && transfer_syncs_after(transfer, &slot->chunk)) {
        submit(queue, slot, SYNCING_CHUNK);
    } else {
        transfer_arrived(transfer, slot->lane, &slot->chunk);
        transfer->bytes_left -= slot->chunk.length;
        if (!transfer->bytes_left)
            finish_file(queue, slot, false);
    }
}

static void iterate(struct work *work)
{
    struct queue *queue = work->strategy_state;
    if (!queue) {
        queue = work->strategy_state =
            xcalloc(1, sizeof *queue + (size_t)work->lane_count * sizeof *queue->slots);
        ring_init(&queue->ring, (unsigned)work->lane_count);
    }
    for (int64_t i = 0; i < work->lane_count; i++) {
        queue->slots[i].lane = &work->lanes[i];
        fill_slot(work, queue, &queue->slots[i]);
    }
    work->concurrency_reached = larger(work->concurrency_reached, queue->in_flight);

    while (queue->in_flight) {
        ring_check(io_uring_submit_and_wait(&queue->ring, 1));
        for (struct io_uring_cqe *done; io_uring_peek_cqe(&queue->ring, &done) == 0;) {
            struct slot *slot = io_uring_cqe_get_data(done);
            take_completion(queue, slot, done->res);
            fill_slot(work, queue, slot);
            io_uring_cqe_seen(&queue->ring, done);
        }
    }
}

static void plan(struct work *work)
{
    disk_plan_lane_per_chunk(work);
    if (work->lane_count > DEEPEST_QUEUE)
        strings_add_note(work->arena, &work->warnings,
                         "concurrency is capped at a ring's %d entries", DEEPEST_QUEUE);
    work->lane_count = smaller(work->lane_count, DEEPEST_QUEUE);
}

const struct strategy disk_io_uring = {"io_uring", .obstacle = ring_obstacle, .plan = plan,
                                       .iterate = iterate};

enum step { STEP_OPEN, STEP_READ, STEP_CLOSE, STEPS };

struct batch {
    struct io_uring ring;
    struct transfer transfers[BATCH_FILES];
    struct chunk chunks[BATCH_FILES];
    int results[BATCH_FILES * STEPS];
};

bool batch_available(void)
{
    struct io_uring ring;
    if (io_uring_queue_init(1, &ring, 0))
        return false;
    bool available = ring.features & IORING_FEAT_LINKED_FILE &&
                     io_uring_register_files_sparse(&ring, BATCH_FILES) == 0;
    io_uring_queue_exit(&ring);
    return available;
}

static void queue_chain(struct batch *batch, unsigned slot)
{
    /* A hard link, because direct I/O ends in a short read, which would cancel the close. */
    static const unsigned flags[STEPS] = {IOSQE_IO_LINK, IOSQE_FIXED_FILE | IOSQE_IO_HARDLINK, 0};
    const struct transfer *transfer = &batch->transfers[slot];
    const struct chunk *chunk = &batch->chunks[slot];
    for (enum step step = STEP_OPEN; step < STEPS; step++) {
        struct io_uring_sqe *entry = io_uring_get_sqe(&batch->ring);
        if (step == STEP_OPEN)
            io_uring_prep_openat_direct(entry, AT_FDCWD, transfer->file->path,
                                        transfer->io->open_flags, 0, slot);
        else if (step == STEP_READ)
            io_uring_prep_read(entry, (int)slot, chunk->data,
                               transfer_request_size(transfer, chunk), 0);
        else
            io_uring_prep_close_direct(entry, slot);
        io_uring_sqe_set_data64(entry, (uint64_t)slot * STEPS + step);
        io_uring_sqe_set_flags(entry, flags[step]);
    }
}

static void finish_chain(struct batch *batch, size_t slot, struct lane *lane)
{
    struct transfer *transfer = &batch->transfers[slot];
    struct chunk *chunk = &batch->chunks[slot];
    const int *results = &batch->results[slot * STEPS];
    transfer_opened(transfer, results[STEP_OPEN]);
    if (chunk->length && !transfer_advance(transfer, chunk, results[STEP_READ])) {
        blocking_open(transfer);
        blocking_move(transfer, chunk);
        blocking_close(transfer);
    }
    transfer_check(transfer, "close", results[STEP_CLOSE]);
    transfer_arrived(transfer, lane, chunk);
    transfer_end(transfer, lane);
}

void batch_read(struct work *work, struct lane *lanes, int64_t first, int64_t count)
{
    static _Thread_local struct batch *batch;
    if (!batch) {
        batch = xcalloc(1, sizeof *batch);
        ring_init(&batch->ring, BATCH_FILES * STEPS);
        protocol_check(io_uring_register_files_sparse(&batch->ring, BATCH_FILES),
                       "register descriptors with", "io_uring");
    }
    for (unsigned slot = 0; slot < count; slot++) {
        struct transfer *transfer = &batch->transfers[slot];
        transfer_begin(transfer, work, first + slot);
        batch->chunks[slot] =
            transfer->file->size ? transfer_place(transfer, &lanes[slot], 0) : (struct chunk){0};
        queue_chain(batch, slot);
    }
    for (unsigned expected = (unsigned)count * STEPS; expected;) {
        ring_check(io_uring_submit_and_wait(&batch->ring, expected));
        for (struct io_uring_cqe *done; io_uring_peek_cqe(&batch->ring, &done) == 0; expected--) {
            batch->results[io_uring_cqe_get_data64(done)] = done->res;
            io_uring_cqe_seen(&batch->ring, done);
        }
    }
    for (unsigned slot = 0; slot < count; slot++)
        finish_chain(batch, slot, &lanes[slot]);
}

#else

const struct strategy disk_io_uring = {.name = "io_uring", .obstacle = ring_obstacle};

bool batch_available(void)
{
    return false;
}

void batch_read(struct work *work, struct lane *lanes, int64_t first, int64_t count)
{
    protocol_fail(RUN_UNSUPPORTED, "%s", ring_obstacle());
}

#endif
