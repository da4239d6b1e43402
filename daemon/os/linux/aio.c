/* Linux's asynchronous I/O. libaio only wraps the same three calls, and cannot collect what has
 * ended without one of them. */

#include "base/clock.h"
#include "os/os.h"

#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RING_MAGIC 0xa10a10a1

/* What a context's id points to. The kernel adds at the tail, and lets us take from the head. */
struct event_ring {
    unsigned id;
    unsigned size;
    _Atomic unsigned head;
    _Atomic unsigned tail;
    unsigned magic;
    unsigned compatible_features;
    unsigned incompatible_features;
    unsigned header_length;
    struct io_event events[];
};

struct aio_queue {
    union {
        aio_context_t id;
        struct event_ring *ring;
    };
    int64_t depth;
    int64_t unsent;
    /* The kernel copies each call as it is sent, so they are used again for the next batch. */
    struct iocb *calls;
    struct iocb **pointers;
    struct io_event *events;
};

int aio_check(void)
{
    /* Destroying a context takes the kernel tens of milliseconds, so none is made just to ask. */
    return syscall(SYS_io_setup, 0, &(aio_context_t){0}) < 0 && errno != EINVAL ? -1 : 0;
}

struct aio_queue *aio_queue_create(int64_t depth)
{
    aio_context_t id = 0;
    if (syscall(SYS_io_setup, depth, &id) < 0)
        return NULL;
    struct aio_queue *queue = xmalloc(sizeof *queue);
    *queue = (struct aio_queue){.id = id,
                                .depth = depth,
                                .calls = xcalloc((size_t)depth, sizeof(struct iocb)),
                                .pointers = xcalloc((size_t)depth, sizeof(struct iocb *)),
                                .events = xcalloc((size_t)depth, sizeof(struct io_event))};
    for (int64_t i = 0; i < depth; i++)
        queue->pointers[i] = &queue->calls[i];
    return queue;
}

void aio_queue_add(struct aio_queue *queue, struct aio_call call)
{
    static const uint16_t commands[] = {[CALL_READ] = IOCB_CMD_PREAD,
                                        [CALL_WRITE] = IOCB_CMD_PWRITE,
                                        [CALL_FSYNC] = IOCB_CMD_FSYNC,
                                        [CALL_FDATASYNC] = IOCB_CMD_FDSYNC};
    queue->calls[queue->unsent++] = (struct iocb){.aio_data = (uint64_t)call.tag,
                                                  .aio_lio_opcode = commands[call.kind],
                                                  .aio_fildes = (uint32_t)call.fd,
                                                  .aio_buf = (uintptr_t)call.data,
                                                  .aio_nbytes = (uint64_t)call.length,
                                                  .aio_offset = call.offset};
}

static struct aio_end end_of(struct io_event event)
{
    return (struct aio_end){(int64_t)event.data, event.res};
}

/* Returns -1 when the ring has a layout that we do not know. */
static int64_t take_from_ring(struct event_ring *ring, struct aio_end *ends)
{
    if (ring->magic != RING_MAGIC || ring->incompatible_features)
        return -1;
    int64_t count = 0;
    unsigned head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    unsigned tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
    for (; head != tail; head = head + 1 < ring->size ? head + 1 : 0)
        ends[count++] = end_of(ring->events[head]);
    atomic_store_explicit(&ring->head, head, memory_order_release);
    return count;
}

int64_t aio_queue_send(struct aio_queue *queue)
{
    for (int64_t sent = 0; sent < queue->unsent;) {
        long taken =
            syscall(SYS_io_submit, queue->id, queue->unsent - sent, queue->pointers + sent);
        if (taken < 0)
            return -errno;
        sent += taken;
    }
    queue->unsent = 0;
    return 0;
}

int64_t aio_queue_finish(struct aio_queue *queue, int64_t wait_ns, struct aio_end *ends)
{
    int64_t failure = aio_queue_send(queue);
    if (failure)
        return failure;
    int64_t count = take_from_ring(queue->ring, ends);
    if (count > 0 || (count == 0 && !wait_ns))
        return count;
    struct timespec wait = {wait_ns / SECOND, wait_ns % SECOND};
    count = or_errno(syscall(SYS_io_getevents, queue->id, 1L, queue->depth, queue->events,
                             wait_ns == INT64_MAX ? NULL : &wait));
    for (int64_t i = 0; i < count; i++)
        ends[i] = end_of(queue->events[i]);
    return count == -EINTR ? 0 : count;
}
