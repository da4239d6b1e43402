#include "workloads/disk/pooled.h"

#include "worker/protocol.h"

struct pooled {
    pooled_step *on_open;
    int64_t next_operation;
    struct pooled_file files[];
};

static void submitted(struct pooled_file *file, int failure)
{
    if (failure)
        protocol_fail_call("queue a call on", file->transfer.file->path, -failure);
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

void pooled_move(struct pooled_file *file, int64_t position, pooled_step *then)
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

void pooled_read_end(struct pooled_file *file, pooled_step *then)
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

void pooled_close(struct pooled_file *file)
{
    const struct transfer *transfer = &file->transfer;
    file->then = sync_and_close;
    if (transfer_overshoots(transfer))
        submitted(file, uv_fs_ftruncate(loop_get(), &file->request, transfer->fd,
                                        transfer->file->size, after_call));
    else
        sync_and_close(file);
}

void pooled_start(struct work *work, pooled_step *on_open)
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

void pooled_iterate(struct work *work)
{
    loop_run(work, fill_lanes);
}
