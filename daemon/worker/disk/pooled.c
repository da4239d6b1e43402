#include "worker/read/pooled.h"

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
                               transfer_open_flags(work), 0, after_open));
}

static void submit_read(struct pooled_file *file, uv_buf_t into, int64_t offset, uv_fs_cb done)
{
    submitted(file,
              uv_fs_read(loop_get(), &file->request, file->transfer.fd, &into, 1, offset, done));
}

static void after_read(uv_fs_t *request);

static void read_rest_of_chunk(struct pooled_file *file)
{
    const struct chunk *chunk = &file->chunk;
    unsigned size = transfer_request_size(&file->transfer, chunk);
    submit_read(file, uv_buf_init(chunk->data + chunk->filled, size), chunk->offset + chunk->filled,
                after_read);
}

static void after_read(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    if (transfer_advance(&file->transfer, &file->chunk, loop_take_result(request)))
        file->then(file);
    else
        read_rest_of_chunk(file);
}

void pooled_read(struct pooled_file *file, int64_t offset, pooled_step *then)
{
    file->then = then;
    file->chunk = transfer_place(&file->transfer, file->lane, offset);
    read_rest_of_chunk(file);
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
    submit_read(file, uv_buf_init(nowhere, sizeof nowhere),
                round_up(transfer->file->size, transfer->work->alignment), after_read_end);
}

static void after_close(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    int64_t result = loop_take_result(request);
    if (result < 0)
        protocol_fail_call("close", file->transfer.file->path, (int)-result);
    transfer_end(&file->transfer, file->lane);
    open_next(file->transfer.work, file);
}

void pooled_close(struct pooled_file *file)
{
    submitted(file, uv_fs_close(loop_get(), &file->request, file->transfer.fd, after_close));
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
