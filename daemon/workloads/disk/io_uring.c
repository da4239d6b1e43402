/* The `io_uring` strategy, and the batches of small files that `tuned` reads. */

#include "workloads/disk/queue.h"
#include "workloads/disk/ring.h"
#include "workloads/disk/transfer.h"

#ifdef HAVE_LIBURING

static void *open_ring(int64_t depth)
{
    struct io_uring *ring = xcalloc(1, sizeof *ring);
    ring_init(ring, (unsigned)depth);
    return ring;
}

static void add(void *ring, struct aio_call call)
{
    ring_add(ring, call);
}

static int64_t finish(void *ring, struct aio_end *ends)
{
    ring_check(io_uring_submit_and_wait(ring, 1));
    int64_t count = 0;
    for (struct io_uring_cqe *done; io_uring_peek_cqe(ring, &done) == 0;) {
        ends[count++] = (struct aio_end){(int64_t)io_uring_cqe_get_data64(done), done->res};
        io_uring_cqe_seen(ring, done);
    }
    return count;
}

static void iterate(struct work *work)
{
    int64_t deepest = queue_iterate(work, &(struct call_queue_type){open_ring, add, finish});
    work->concurrency_reached = larger(work->concurrency_reached, deepest);
}

const struct strategy disk_io_uring = {"io_uring", .obstacle = ring_obstacle, .plan = queue_plan,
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
