/* `async` and `stream`: an event loop opens, moves, syncs and closes files through libuv's pool,
 * one round trip per call, and starts a new file whenever one ends.
 *
 * With `async`, each call on a file waits for the one before it. With `stream`, the producer runs
 * one chunk ahead of the consumer and no further, and a reader learns of the end from a read that
 * returns nothing. */

#include "worker/loop.h"
#include "workloads/disk/transfer.h"

struct pooled_file {
    uv_fs_t request;
    struct transfer transfer;
    struct chunk chunk; /* empty after the last one */
    struct lane *lane;
    int64_t sync_began_ns;
};

static void after_call(uv_fs_t *request);

static void submitted(struct pooled_file *file, int failure)
{
    transfer_check(&file->transfer, "queue a call on", failure);
    file->transfer.work->pool_round_trips++;
}

static void open_next(struct work *work, struct pooled_file *file)
{
    if (work->next_operation == work->operations)
        return;
    transfer_begin(&file->transfer, work, work->next_operation++);
    submitted(file, uv_fs_open(&event_loop, &file->request, file->transfer.file->path,
                               file->transfer.io->open_flags, TRANSFER_FILE_MODE, after_call));
}

static void move_rest_of_chunk(struct pooled_file *file)
{
    const struct chunk *chunk = &file->chunk;
    uv_buf_t memory =
        uv_buf_init(chunk->data + chunk->filled, transfer_request_size(&file->transfer, chunk));
    submitted(file, (file->transfer.io->writes ? uv_fs_write : uv_fs_read)(
                        &event_loop, &file->request, file->transfer.fd, &memory, 1,
                        chunk->offset + chunk->filled, after_call));
}

static void sync_or_close(struct pooled_file *file, bool syncs)
{
    bool data_only = file->transfer.io->syncs_data_only;
    if (syncs)
        file->sync_began_ns = transfer_sync_begins(&file->transfer);
    submitted(file, (!syncs      ? uv_fs_close
                     : data_only ? uv_fs_fdatasync
                                 : uv_fs_fsync)(&event_loop, &file->request, file->transfer.fd,
                                                after_call));
}

/* Starts on the chunk at `position`, or on what follows the last one. */
static void continue_at(struct pooled_file *file, int64_t position)
{
    struct transfer *transfer = &file->transfer;
    int64_t size = transfer->file->size;
    file->chunk =
        position < size ? transfer_place(transfer, file->lane, position) : (struct chunk){0};
    if (file->chunk.length) {
        move_rest_of_chunk(file);
    } else if (transfer->work->strategy == &disk_stream && !transfer->io->writes) {
        /* Nothing is written here unless the file has grown. Aligned for direct I/O. */
        static _Alignas(4096) char nowhere[4096];
        uv_buf_t memory = uv_buf_init(nowhere, sizeof nowhere);
        submitted(file, uv_fs_read(&event_loop, &file->request, transfer->fd, &memory, 1,
                                   round_up(size, transfer->work->alignment), after_call));
    } else if (transfer_overshoots(transfer)) {
        submitted(file,
                  uv_fs_ftruncate(&event_loop, &file->request, transfer->fd, size, after_call));
    } else {
        sync_or_close(file, transfer_needs_last_sync(transfer));
    }
}

static void consume_chunk(struct pooled_file *file)
{
    struct chunk ready = file->chunk;
    /* A reused buffer is the whole queue: the producer has to wait until it is consumed. */
    bool runs_ahead = file->transfer.work->strategy == &disk_stream && !file->transfer.io->reuse;
    if (runs_ahead)
        continue_at(file, ready.position + ready.length);
    transfer_arrived(&file->transfer, file->lane, &ready);
    if (!runs_ahead)
        continue_at(file, ready.position + ready.length);
}

static void after_call(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    struct transfer *transfer = &file->transfer;
    uv_fs_type call = request->fs_type == UV_FS_FDATASYNC ? UV_FS_FSYNC : request->fs_type;
    int64_t result = request->result;
    uv_fs_req_cleanup(request);
    if (call == UV_FS_FSYNC)
        transfer_synced(transfer, file->sync_began_ns, result);
    if (call == UV_FS_FTRUNCATE)
        transfer_check(transfer, "finish", result);

    if (call == UV_FS_OPEN) {
        transfer_opened(transfer, (int)result);
        continue_at(file, 0);
    } else if (call == UV_FS_CLOSE) {
        transfer_check(transfer, "close", result);
        transfer_end(transfer, file->lane);
        open_next(transfer->work, file);
    } else if (!file->chunk.length) {
        if (result) /* of the read at the end; this reports what is wrong */
            transfer_advance(transfer, &file->chunk, result);
        sync_or_close(file, call != UV_FS_FSYNC && transfer_needs_last_sync(transfer));
    } else if (call != UV_FS_FSYNC && !transfer_advance(transfer, &file->chunk, result)) {
        move_rest_of_chunk(file);
    } else if (call != UV_FS_FSYNC && transfer_syncs_after(transfer, &file->chunk)) {
        sync_or_close(file, true);
    } else {
        consume_chunk(file);
    }
}

static void fill_lanes(struct work *work)
{
    if (!work->started)
        work->strategy_state = xcalloc((size_t)work->lane_count, sizeof(struct pooled_file));
    struct pooled_file *file = work->strategy_state;
    for (int64_t i = 0; i < work->lane_count; i++, file++) {
        file->request.data = file;
        file->lane = &work->lanes[i];
        open_next(work, file);
    }
    work->concurrency_reached = work->next_operation;
}

const struct strategy disk_async = {"async", .plan = loop_plan, .iterate = loop_iterate,
                                    .begin = fill_lanes};
const struct strategy disk_stream = {"stream", .plan = loop_plan, .iterate = loop_iterate,
                                     .begin = fill_lanes};
