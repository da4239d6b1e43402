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
    struct chunk chunk;
    struct lane *lane;
    void (*then)(struct pooled_file *file); /* follows an fsync or a truncation */
};

static void open_next(struct work *work, struct pooled_file *file);
static void move_rest_of_chunk(struct pooled_file *file);

static void submitted(struct pooled_file *file, int failure)
{
    transfer_check(&file->transfer, "queue a call on", failure);
    file->transfer.work->pool_round_trips++;
}

static void after_call(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    transfer_check(&file->transfer, "finish", loop_take_result(request));
    file->then(file);
}

static void sync_if(bool due, struct pooled_file *file, void (*then)(struct pooled_file *file))
{
    file->then = then;
    if (due)
        submitted(file, uv_fs_fsync(loop_get(), &file->request, file->transfer.fd, after_call));
    else
        then(file);
}

static void after_close(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    transfer_check(&file->transfer, "close", loop_take_result(request));
    transfer_end(&file->transfer, file->lane);
    open_next(file->transfer.work, file);
}

static void close_now(struct pooled_file *file)
{
    submitted(file, uv_fs_close(loop_get(), &file->request, file->transfer.fd, after_close));
}

static void sync_and_close(struct pooled_file *file)
{
    sync_if(transfer_needs_last_sync(&file->transfer), file, close_now);
}

static void after_read_end(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    int64_t result = loop_take_result(request);
    if (result)
        transfer_advance(&file->transfer, &(struct chunk){0}, result); /* reports what is wrong */
    sync_and_close(file);
}

/* Starts on the chunk at `position`, or on what follows the last one. */
static void continue_at(struct pooled_file *file, int64_t position)
{
    struct transfer *transfer = &file->transfer;
    int64_t size = transfer->file->size;
    if (position < size) {
        file->chunk = transfer_place(transfer, file->lane, position);
        move_rest_of_chunk(file);
    } else if (transfer->work->strategy == &disk_stream && !transfer->io->writes) {
        /* Nothing is written here unless the file has grown. Aligned for direct I/O. */
        static _Alignas(4096) char nowhere[4096];
        uv_buf_t memory = uv_buf_init(nowhere, sizeof nowhere);
        submitted(file, uv_fs_read(loop_get(), &file->request, transfer->fd, &memory, 1,
                                   round_up(size, transfer->work->alignment), after_read_end));
    } else if (transfer_overshoots(transfer)) {
        file->then = sync_and_close;
        submitted(file,
                  uv_fs_ftruncate(loop_get(), &file->request, transfer->fd, size, after_call));
    } else {
        sync_and_close(file);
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

static void after_move(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    if (transfer_advance(&file->transfer, &file->chunk, loop_take_result(request)))
        sync_if(file->transfer.io->syncs_chunks, file, consume_chunk);
    else
        move_rest_of_chunk(file);
}

static void move_rest_of_chunk(struct pooled_file *file)
{
    const struct chunk *chunk = &file->chunk;
    uv_buf_t memory =
        uv_buf_init(chunk->data + chunk->filled, transfer_request_size(&file->transfer, chunk));
    submitted(file, (file->transfer.io->writes ? uv_fs_write : uv_fs_read)(
                        loop_get(), &file->request, file->transfer.fd, &memory, 1,
                        chunk->offset + chunk->filled, after_move));
}

static void after_open(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    transfer_opened(&file->transfer, (int)loop_take_result(request));
    continue_at(file, 0);
}

static void open_next(struct work *work, struct pooled_file *file)
{
    if (work->next_operation == work->operations)
        return;
    transfer_begin(&file->transfer, work, work->next_operation++);
    submitted(file, uv_fs_open(loop_get(), &file->request, file->transfer.file->path,
                               file->transfer.io->open_flags, TRANSFER_FILE_MODE, after_open));
}

static void start(struct work *work)
{
    struct pooled_file *files = work->strategy_state =
        xcalloc((size_t)work->lane_count, sizeof *files);
    for (int64_t i = 0; i < work->lane_count; i++) {
        files[i].request.data = &files[i];
        files[i].lane = &work->lanes[i];
    }
}

static void fill_lanes(struct work *work)
{
    struct pooled_file *files = work->strategy_state;
    for (int64_t i = 0; i < work->lane_count; i++)
        open_next(work, &files[i]);
    work->concurrency_reached = work->next_operation;
}

const struct strategy disk_async = {.name = "async",
                                    .plan = loop_plan,
                                    .start = start,
                                    .iterate = loop_iterate,
                                    .begin = fill_lanes};
const struct strategy disk_stream = {.name = "stream",
                                     .plan = loop_plan,
                                     .start = start,
                                     .iterate = loop_iterate,
                                     .begin = fill_lanes};
