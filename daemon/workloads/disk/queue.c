#include "workloads/disk/queue.h"

#include "workloads/disk/ring.h"
#include "workloads/disk/transfer.h"

#include <stdlib.h>
#include <unistd.h>

struct slot {
    enum stage { FREE, MOVING, SYNCING_CHUNK, SYNCING_FILE } stage;
    struct transfer *transfer;
    struct chunk chunk;
    struct lane *lane;
    int64_t sync_began_ns;
};

struct queue {
    void *calls;
    void (*add)(void *calls, struct aio_call call);
    struct aio_end *ends;
    struct transfer *current; /* has chunks left to ask for */
    int64_t in_flight;
    struct slot slots[];
};

static void submit(struct queue *queue, struct slot *slot, enum stage stage)
{
    const struct transfer *transfer = slot->transfer;
    const struct chunk *chunk = &slot->chunk;
    struct aio_call call = {transfer->io->syncs_data_only ? CALL_FDATASYNC : CALL_FSYNC,
                            transfer->fd, .tag = slot - queue->slots};
    if (stage == MOVING) {
        call.kind = transfer->io->writes ? CALL_WRITE : CALL_READ;
        call.data = chunk->data + chunk->filled;
        call.length = transfer_request_size(transfer, chunk);
        call.offset = chunk->offset + chunk->filled;
    } else {
        slot->sync_began_ns = transfer_sync_begins(transfer);
    }
    queue->add(queue->calls, call);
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
        slot->transfer->shared = true;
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

static void take_completion(struct queue *queue, struct slot *slot, int64_t result)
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

int64_t queue_iterate(struct work *work, const struct call_queue_type *type)
{
    struct queue *queue = work->strategy_state;
    if (!queue) {
        queue = work->strategy_state =
            xcalloc(1, sizeof *queue + (size_t)work->lane_count * sizeof *queue->slots);
        queue->calls = type->open(work->lane_count);
        queue->add = type->add;
        queue->ends = xcalloc((size_t)work->lane_count, sizeof *queue->ends);
    }
    for (int64_t i = 0; i < work->lane_count; i++) {
        queue->slots[i].lane = &work->lanes[i];
        fill_slot(work, queue, &queue->slots[i]);
    }
    int64_t deepest = queue->in_flight;

    while (queue->in_flight) {
        int64_t count = type->finish(queue->calls, queue->ends);
        for (const struct aio_end *end = queue->ends; end < queue->ends + count; end++) {
            take_completion(queue, &queue->slots[end->tag], end->result);
            fill_slot(work, queue, &queue->slots[end->tag]);
        }
    }
    return deepest;
}

void queue_plan(struct work *work)
{
    disk_plan_lane_per_chunk(work);
    if (work->lane_count > DEEPEST_QUEUE)
        strings_add_note(work->arena, &work->warnings,
                         "concurrency is capped at a ring's %d entries", DEEPEST_QUEUE);
    work->lane_count = smaller(work->lane_count, DEEPEST_QUEUE);
}
