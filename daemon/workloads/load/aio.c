/* A load's queue on the system's own asynchronous I/O. */

#include "workloads/disk/queue.h"
#include "workloads/load/load.h"

struct context {
    struct aio_queue *queue;
    struct slot **slots; /* by their numbers, which are the tags */
    struct aio_end *ends;
};

static void *open_context(const struct work *work)
{
    int64_t depth = load_of(work)->depth;
    struct context *context = xcalloc(1, sizeof *context);
    context->slots = xcalloc((size_t)depth, sizeof(struct slot *));
    context->ends = xcalloc((size_t)depth, sizeof *context->ends);
    context->queue = aio_open(depth);
    return context;
}

static void start(void *queue, struct slot *slot)
{
    struct context *context = queue;
    context->slots[slot->number] = slot;
    aio_queue_add(context->queue, slot_call(slot));
}

static void send_calls(void *queue)
{
    aio_check_result(aio_queue_send(((struct context *)queue)->queue));
}

static int64_t finish(void *queue, int64_t wait_ns, struct slot **ended)
{
    struct context *context = queue;
    int64_t count = aio_check_result(aio_queue_finish(context->queue, wait_ns, context->ends));
    for (int64_t i = 0; i < count; i++) {
        ended[i] = context->slots[context->ends[i].tag];
        ended[i]->result = context->ends[i].result;
    }
    return count;
}

const struct queue_type aio_load_queue = {
    .open = open_context, .start = start, .send = send_calls, .finish = finish};
