#include "workloads/disk/batch.h"

#include "worker/protocol.h"
#include "worker/ring.h"

#ifdef HAVE_LIBURING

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
    if (ring_obstacle() || io_uring_queue_init(1, &ring, 0))
        return false;
    bool available = ring.features & IORING_FEAT_LINKED_FILE &&
                     io_uring_register_files_sparse(&ring, BATCH_FILES) == 0;
    io_uring_queue_exit(&ring);
    return available;
}

struct batch *batch_create(void)
{
    struct batch *batch = xcalloc(1, sizeof *batch);
    ring_init(&batch->ring, BATCH_FILES * STEPS);
    int failure = io_uring_register_files_sparse(&batch->ring, BATCH_FILES);
    if (failure)
        protocol_fail_call("register descriptors with", "io_uring", -failure);
    return batch;
}

static void tag(struct io_uring_sqe *entry, unsigned slot, enum step step, unsigned flags)
{
    io_uring_sqe_set_data64(entry, (uint64_t)slot * STEPS + step);
    io_uring_sqe_set_flags(entry, flags);
}

static void queue_chain(struct batch *batch, unsigned slot)
{
    const struct transfer *transfer = &batch->transfers[slot];
    const struct chunk *chunk = &batch->chunks[slot];
    struct io_uring_sqe *entry = io_uring_get_sqe(&batch->ring);
    io_uring_prep_openat_direct(entry, AT_FDCWD, transfer->file->path,
                                io_options_of(transfer->work)->open_flags, 0, slot);
    tag(entry, slot, STEP_OPEN, IOSQE_IO_LINK);

    /* A hard link, because direct I/O ends in a short read, which would cancel the close. */
    entry = io_uring_get_sqe(&batch->ring);
    io_uring_prep_read(entry, (int)slot, chunk->data, transfer_request_size(transfer, chunk), 0);
    tag(entry, slot, STEP_READ, IOSQE_FIXED_FILE | IOSQE_IO_HARDLINK);

    entry = io_uring_get_sqe(&batch->ring);
    io_uring_prep_close_direct(entry, slot);
    tag(entry, slot, STEP_CLOSE, 0);
}

static void await_results(struct batch *batch, unsigned expected)
{
    while (expected) {
        ring_submit_and_wait(&batch->ring, expected);
        unsigned head;
        unsigned seen = 0;
        struct io_uring_cqe *done;
        io_uring_for_each_cqe (&batch->ring, head, done) {
            batch->results[io_uring_cqe_get_data64(done)] = done->res;
            seen++;
        }
        io_uring_cq_advance(&batch->ring, seen);
        expected -= seen;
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
    if (results[STEP_CLOSE] < 0)
        protocol_fail_call("close", transfer->file->path, -results[STEP_CLOSE]);
    transfer_arrived(transfer, lane, chunk);
    transfer_end(transfer, lane);
}

void batch_read(struct batch *batch, struct work *work, struct lane *lanes, int64_t first,
                int64_t count)
{
    for (unsigned slot = 0; slot < count; slot++) {
        struct transfer *transfer = &batch->transfers[slot];
        transfer_begin(transfer, work, first + slot);
        batch->chunks[slot] =
            transfer->file->size ? transfer_place(transfer, &lanes[slot], 0) : (struct chunk){0};
        queue_chain(batch, slot);
    }
    await_results(batch, (unsigned)count * STEPS);
    for (unsigned slot = 0; slot < count; slot++)
        finish_chain(batch, slot, &lanes[slot]);
}

#else

bool batch_available(void)
{
    return false;
}

struct batch *batch_create(void)
{
    protocol_fail("unsupported", "%s", ring_obstacle());
}

void batch_read(struct batch *batch, struct work *work, struct lane *lanes, int64_t first,
                int64_t count)
{
    (void)batch, (void)work, (void)lanes, (void)first, (void)count;
}

#endif
