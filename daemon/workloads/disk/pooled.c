/* `async` and `stream`: an event loop opens, moves, syncs and closes files through libuv's pool,
 * one round trip per call, and starts a new file whenever one ends. */

#include "worker/loop.h"
#include "workloads/disk/strategies.h"

struct pooled_file;
typedef void pooled_step(struct pooled_file *file);

struct pooled_file {
    uv_fs_t request;
    struct transfer transfer;
    struct chunk chunk;
    struct lane *lane;
    pooled_step *then;
};

struct pooled {
    pooled_step *on_open;
    int64_t next_operation;
    struct pooled_file files[];
};

static void submitted(struct pooled_file *file, int failure)
{
    transfer_check(&file->transfer, "queue a call on", failure);
    file->transfer.work->pool_round_trips++;
}

static void after_open(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    const struct pooled *pooled = file->transfer.work->strategy_state;
    transfer_opened(&file->transfer, (int)loop_take_result(request));
    pooled->on_open(file);
}

static void open_next(struct work *work, struct pooled_file *file)
{
    struct pooled *pooled = work->strategy_state;
    if (pooled->next_operation == work->operations)
        return;
    transfer_begin(&file->transfer, work, pooled->next_operation++);
    submitted(file, uv_fs_open(loop_get(), &file->request, file->transfer.file->path,
                               io_options_of(work)->open_flags, TRANSFER_FILE_MODE, after_open));
}

static void after_call(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    transfer_check(&file->transfer, "finish", loop_take_result(request));
    file->then(file);
}

static void after_move(uv_fs_t *request);

static void move_rest_of_chunk(struct pooled_file *file)
{
    const struct chunk *chunk = &file->chunk;
    uv_buf_t memory =
        uv_buf_init(chunk->data + chunk->filled, transfer_request_size(&file->transfer, chunk));
    submitted(file, (io_options_of(file->transfer.work)->writes ? uv_fs_write : uv_fs_read)(
                        loop_get(), &file->request, file->transfer.fd, &memory, 1,
                        chunk->offset + chunk->filled, after_move));
}

static void after_move(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    if (!transfer_advance(&file->transfer, &file->chunk, loop_take_result(request)))
        move_rest_of_chunk(file);
    else if (io_options_of(file->transfer.work)->syncs_chunks)
        submitted(file, uv_fs_fsync(loop_get(), &file->request, file->transfer.fd, after_call));
    else
        file->then(file);
}

/* Reads or writes the chunk at `position`, as file->chunk. */
static void pooled_move(struct pooled_file *file, int64_t position, pooled_step *then)
{
    file->then = then;
    file->chunk = transfer_place(&file->transfer, file->lane, position);
    move_rest_of_chunk(file);
}

static void after_read_end(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    int64_t result = loop_take_result(request);
    if (result)
        transfer_advance(&file->transfer, &(struct chunk){0}, result); /* reports what is wrong */
    file->then(file);
}

/* Makes the read at the end of the file that returns nothing. */
static void pooled_read_end(struct pooled_file *file, pooled_step *then)
{
    /* Nothing is written here unless the file has grown. Aligned for direct I/O. */
    static _Alignas(4096) char nowhere[4096];
    const struct transfer *transfer = &file->transfer;
    file->then = then;
    uv_buf_t memory = uv_buf_init(nowhere, sizeof nowhere);
    submitted(file, uv_fs_read(loop_get(), &file->request, transfer->fd, &memory, 1,
                               round_up(transfer->file->size, transfer->work->alignment),
                               after_read_end));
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
    file->then = close_now;
    if (transfer_needs_last_sync(&file->transfer))
        submitted(file, uv_fs_fsync(loop_get(), &file->request, file->transfer.fd, after_call));
    else
        close_now(file);
}

static void pooled_close(struct pooled_file *file)
{
    const struct transfer *transfer = &file->transfer;
    file->then = sync_and_close;
    if (transfer_overshoots(transfer))
        submitted(file, uv_fs_ftruncate(loop_get(), &file->request, transfer->fd,
                                        transfer->file->size, after_call));
    else
        sync_and_close(file);
}

/* `on_open` takes over each file once it is open, and ends with pooled_close(). */
static void pooled_start(struct work *work, pooled_step *on_open)
{
    struct pooled *pooled = work->strategy_state =
        xcalloc(1, sizeof *pooled + (size_t)work->lane_count * sizeof *pooled->files);
    pooled->on_open = on_open;
    for (int64_t i = 0; i < work->lane_count; i++) {
        pooled->files[i].request.data = &pooled->files[i];
        pooled->files[i].lane = &work->lanes[i];
    }
}

static void fill_lanes(struct work *work)
{
    struct pooled *pooled = work->strategy_state;
    pooled->next_operation = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        open_next(work, &pooled->files[i]);
    work->concurrency_reached = pooled->next_operation;
}

static void pooled_iterate(struct work *work)
{
    loop_run(work, fill_lanes);
}

/* `async`: each call on a file waits for the one before it. */

static void on_async_chunk(struct pooled_file *file);

static void continue_at(struct pooled_file *file, int64_t position)
{
    if (position < file->transfer.file->size)
        pooled_move(file, position, on_async_chunk);
    else
        pooled_close(file);
}

static void on_async_chunk(struct pooled_file *file)
{
    transfer_arrived(&file->transfer, file->lane, &file->chunk);
    continue_at(file, file->chunk.position + file->chunk.length);
}

static void on_async_open(struct pooled_file *file)
{
    continue_at(file, 0);
}

static void start_async(struct work *work)
{
    pooled_start(work, on_async_open);
}

const struct strategy disk_async = {
    .name = "async", .plan = loop_plan, .start = start_async, .iterate = pooled_iterate};

/* `stream`: the producer runs one chunk ahead of the consumer and no further, and a reader learns
 * of the end from a read that returns nothing. */

static void on_stream_chunk(struct pooled_file *file);

static void produce(struct pooled_file *file, int64_t position)
{
    if (position < file->transfer.file->size)
        pooled_move(file, position, on_stream_chunk);
    else if (io_options_of(file->transfer.work)->writes)
        pooled_close(file);
    else
        pooled_read_end(file, pooled_close);
}

static void on_stream_chunk(struct pooled_file *file)
{
    struct chunk ready = file->chunk;
    /* A reused buffer is the whole queue: the producer has to wait until it is consumed. */
    bool room_ahead = ready.data != file->lane->buffer;
    if (room_ahead)
        produce(file, ready.position + ready.length);
    transfer_arrived(&file->transfer, file->lane, &ready);
    if (!room_ahead)
        produce(file, ready.position + ready.length);
}

static void on_stream_open(struct pooled_file *file)
{
    produce(file, 0);
}

static void start_stream(struct work *work)
{
    pooled_start(work, on_stream_open);
}

const struct strategy disk_stream = {
    .name = "stream", .plan = loop_plan, .start = start_stream, .iterate = pooled_iterate};
