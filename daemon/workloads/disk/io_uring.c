/* The `io_uring` strategy, in which one thread keeps `concurrency` chunks in flight, and the
 * batches of small files that `tuned` reads. liburing is optional, and the kernel may refuse it. */

#include "workloads/disk/transfer.h"

#ifdef HAVE_LIBURING

#include <liburing.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_QUEUE = 32768 }; /* the kernel's limit */

struct open_file {
    struct transfer transfer;
    int64_t next_position;
    int64_t bytes_left;
};

struct slot {
    enum { MOVING, SYNCING_CHUNK, SYNCING_FILE } stage;
    struct open_file *file;
    struct chunk chunk;
    struct lane *lane;
};

struct queue {
    struct io_uring ring;
    struct open_file *current; /* has chunks left to ask for */
    int64_t in_flight;
    struct slot slots[];
};

static const char *ring_obstacle(void)
{
    static char reason[256];
    struct io_uring ring;
    int failure = io_uring_queue_init(1, &ring, 0);
    if (!failure) {
        io_uring_queue_exit(&ring);
        return NULL;
    }
    snprintf(reason, sizeof reason,
             "the kernel refuses io_uring (%s); check the sysctl kernel.io_uring_disabled, and a "
             "container's seccomp profile",
             strerror(-failure));
    return reason;
}

/* The ring belongs to the calling thread. */
static void ring_init(struct io_uring *ring, unsigned entries)
{
    /* Promising a single thread spares the kernel its locks and interrupts, from Linux 6.1. */
    int failure =
        io_uring_queue_init(entries, ring, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN);
    if (failure == -EINVAL)
        failure = io_uring_queue_init(entries, ring, 0);
    if (failure)
        protocol_fail(RUN_UNSUPPORTED, "cannot set up an io_uring of %u entries: %s", entries,
                      strerror(-failure));
}

static void ring_submit_and_wait(struct io_uring *ring, unsigned completions)
{
    int result = io_uring_submit_and_wait(ring, completions);
    if (result < 0 && result != -EINTR && result != -EAGAIN && result != -EBUSY)
        protocol_fail_call("submit to", "io_uring", -result);
}

static void submit(struct queue *queue, struct slot *slot)
{
    const struct transfer *transfer = &slot->file->transfer;
    const struct chunk *chunk = &slot->chunk;
    struct io_uring_sqe *entry = io_uring_get_sqe(&queue->ring);
    if (slot->stage == MOVING)
        io_uring_prep_rw(transfer->io->writes ? IORING_OP_WRITE : IORING_OP_READ, entry,
                         transfer->fd, chunk->data + chunk->filled,
                         transfer_request_size(transfer, chunk),
                         (uint64_t)(chunk->offset + chunk->filled));
    else
        io_uring_prep_fsync(entry, transfer->fd, 0);
    io_uring_sqe_set_data(entry, slot);
    queue->in_flight++;
}

static void close_file(struct slot *slot)
{
    struct transfer *transfer = &slot->file->transfer;
    transfer_check(transfer, "close", or_errno(close(transfer->fd)));
    transfer_end(transfer, slot->lane);
    free(slot->file);
}

/* Says whether the slot is free, rather than waiting for the file's fsync. */
static bool finish_file(struct queue *queue, struct slot *slot)
{
    blocking_trim(&slot->file->transfer);
    if (!transfer_needs_last_sync(&slot->file->transfer)) {
        close_file(slot);
        return true;
    }
    slot->stage = SYNCING_FILE;
    submit(queue, slot);
    return false;
}

static void take_next_chunk(struct work *work, struct queue *queue, struct slot *slot)
{
    while (!queue->current) {
        if (work->next_operation == work->operations)
            return;
        struct open_file *file = slot->file = xcalloc(1, sizeof *file);
        transfer_begin(&file->transfer, work, work->next_operation++);
        blocking_open(&file->transfer);
        file->bytes_left = file->transfer.file->size;
        if (file->bytes_left)
            queue->current = file;
        else if (!finish_file(queue, slot))
            return;
    }
    struct open_file *file = slot->file = queue->current;
    slot->stage = MOVING;
    slot->chunk = transfer_place(&file->transfer, slot->lane, file->next_position);
    file->next_position += slot->chunk.length;
    if (file->next_position == file->transfer.file->size)
        queue->current = NULL;
    submit(queue, slot);
}

/* Takes a completion, and says whether the slot is free. */
static bool advance(struct queue *queue, struct slot *slot, int result)
{
    struct open_file *file = slot->file;
    if (slot->stage == MOVING) {
        bool whole = transfer_advance(&file->transfer, &slot->chunk, result);
        if (!whole || file->transfer.io->syncs_chunks) {
            slot->stage = whole ? SYNCING_CHUNK : MOVING;
            submit(queue, slot);
            return false;
        }
    }
    transfer_check(&file->transfer, "sync", result);
    if (slot->stage == SYNCING_FILE) {
        close_file(slot);
        return true;
    }
    transfer_arrived(&file->transfer, slot->lane, &slot->chunk);
    file->bytes_left -= slot->chunk.length;
    return file->bytes_left || finish_file(queue, slot);
}

static void iterate(struct work *work)
{
    struct queue *queue = work->strategy_state;
    for (int64_t i = 0; i < work->lane_count; i++)
        take_next_chunk(work, queue, &queue->slots[i]);
    work->concurrency_reached = larger(work->concurrency_reached, queue->in_flight);

    while (queue->in_flight) {
        ring_submit_and_wait(&queue->ring, 1);
        unsigned head;
        unsigned seen = 0;
        struct io_uring_cqe *done;
        io_uring_for_each_cqe (&queue->ring, head, done) {
            struct slot *slot = io_uring_cqe_get_data(done);
            queue->in_flight--;
            if (advance(queue, slot, done->res))
                take_next_chunk(work, queue, slot);
            seen++;
        }
        io_uring_cq_advance(&queue->ring, seen);
    }
}

static void plan(struct work *work)
{
    disk_plan_lane_per_chunk(work);
    if (work->lane_count > DEEPEST_QUEUE) {
        work->lane_count = DEEPEST_QUEUE;
        strings_add_note(work->arena, &work->warnings,
                         "concurrency is capped at a ring's %d entries", DEEPEST_QUEUE);
    }
}

static void start(struct work *work)
{
    struct queue *queue = work->strategy_state =
        xcalloc(1, sizeof *queue + (size_t)work->lane_count * sizeof *queue->slots);
    ring_init(&queue->ring, (unsigned)work->lane_count);
    for (int64_t i = 0; i < work->lane_count; i++)
        queue->slots[i].lane = &work->lanes[i];
}

const struct strategy disk_io_uring = {.name = "io_uring",
                                       .obstacle = ring_obstacle,
                                       .plan = plan,
                                       .start = start,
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
    io_uring_prep_openat_direct(entry, AT_FDCWD, transfer->file->path, transfer->io->open_flags, 0,
                                slot);
    tag(entry, slot, STEP_OPEN, IOSQE_IO_LINK);

    /* A hard link, because direct I/O ends in a short read, which would cancel the close. */
    entry = io_uring_get_sqe(&batch->ring);
    io_uring_prep_read(entry, (int)slot, chunk->data, transfer_request_size(transfer, chunk), 0);
    tag(entry, slot, STEP_READ, IOSQE_FIXED_FILE | IOSQE_IO_HARDLINK);

    entry = io_uring_get_sqe(&batch->ring);
    io_uring_prep_close_direct(entry, slot);
    tag(entry, slot, STEP_CLOSE, 0);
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

void batch_read(struct batch **own, struct work *work, struct lane *lanes, int64_t first,
                int64_t count)
{
    if (!*own) {
        *own = xcalloc(1, sizeof **own);
        ring_init(&(*own)->ring, BATCH_FILES * STEPS);
        protocol_check(io_uring_register_files_sparse(&(*own)->ring, BATCH_FILES),
                       "register descriptors with", "io_uring");
    }
    struct batch *batch = *own;
    for (unsigned slot = 0; slot < count; slot++) {
        struct transfer *transfer = &batch->transfers[slot];
        transfer_begin(transfer, work, first + slot);
        batch->chunks[slot] =
            transfer->file->size ? transfer_place(transfer, &lanes[slot], 0) : (struct chunk){0};
        queue_chain(batch, slot);
    }
    for (unsigned expected = (unsigned)count * STEPS; expected;) {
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
    for (unsigned slot = 0; slot < count; slot++)
        finish_chain(batch, slot, &lanes[slot]);
}

#else

static const char *ring_obstacle(void)
{
    return "benchd was built without liburing; install liburing-dev and build again";
}

const struct strategy disk_io_uring = {.name = "io_uring", .obstacle = ring_obstacle};

bool batch_available(void)
{
    return false;
}

void batch_read(struct batch **batch, struct work *work, struct lane *lanes, int64_t first,
                int64_t count)
{
    protocol_fail(RUN_UNSUPPORTED, "%s", ring_obstacle());
}

#endif
