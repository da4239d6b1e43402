/* A load's queue on an io_uring. */

#include "base/clock.h"
#include "workloads/disk/ring.h"
#include "workloads/load/load.h"

#include <stdlib.h>

#ifdef HAVE_LIBURING

struct ring {
    struct io_uring ring; /* first, so that a pointer to either is one to both */
    bool knows_files;
};

/* Timed work keeps its files open, and telling the ring of them saves a look-up in each call. */
static void *open_ring(const struct work *work)
{
    struct ring *own = xcalloc(1, sizeof *own);
    ring_init(&own->ring, (unsigned)load_of(work)->depth);
    if (!work->bench->duration_ns)
        return own;
    int *fds = xcalloc((size_t)work->file_count, sizeof *fds);
    for (int64_t i = 0; i < work->file_count; i++)
        fds[i] = load_of(work)->files[i].fd;
    own->knows_files = io_uring_register_files(&own->ring, fds, (unsigned)work->file_count) == 0;
    free(fds);
    return own;
}

static void start(void *queue, struct slot *slot)
{
    struct ring *own = queue;
    struct aio_call call = slot_call(slot);
    if (own->knows_files)
        call.fd = (int)slot->place.file;
    struct io_uring_sqe *entry = ring_add(&own->ring, call);
    io_uring_sqe_set_flags(entry, own->knows_files ? IOSQE_FIXED_FILE : 0);
    io_uring_sqe_set_data(entry, slot);
}

static void send_calls(void *ring)
{
    ring_check(io_uring_submit(ring));
}

static int64_t finish(void *ring, int64_t wait_ns, struct slot **ended)
{
    struct io_uring_cqe *done;
    struct __kernel_timespec wait = {wait_ns / SECOND, wait_ns % SECOND};
    if (wait_ns == QUEUE_WAIT_FOR_EVER)
        ring_check(io_uring_submit_and_wait(ring, 1));
    else if (wait_ns == QUEUE_NO_WAIT)
        ring_check(io_uring_submit_and_get_events(ring));
    else
        ring_check(io_uring_submit_and_wait_timeout(ring, &done, 1, &wait, NULL));
    int64_t count = 0;
    while (io_uring_cq_ready(ring) && io_uring_peek_cqe(ring, &done) == 0) {
        ended[count] = io_uring_cqe_get_data(done);
        ended[count++]->result = done->res;
        io_uring_cqe_seen(ring, done);
    }
    return count;
}

const struct queue_type io_uring_queue = {
    .open = open_ring, .start = start, .send = send_calls, .finish = finish};

#else

const struct queue_type io_uring_queue = {0};

#endif
