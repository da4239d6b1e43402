#include "workloads/gzip/pooled.h"

struct packer {
    pack_step *on_open;
    int64_t next_operation;
    struct pooled_pack packs[];
};

static void submitted(struct pooled_pack *pack, int failure)
{
    compress_check(failure, "queue a call for", pack->file->path);
    pack->work->pool_round_trips++;
}

static int64_t take_result(uv_fs_t *request, const char *call)
{
    const struct pooled_pack *pack = request->data;
    return compress_check(loop_take_result(request), call, pack->file->path);
}

static void after_create(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    const struct packer *packer = pack->work->strategy_state;
    pack->output_fd = (int)take_result(request, "create the output for");
    packer->on_open(pack);
}

static void after_open(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    pack->source_fd = (int)take_result(request, "open");
    submitted(pack, uv_fs_open(loop_get(), request,
                               compress_output_path(pack->work, pack->operation).text,
                               COMPRESS_OUTPUT_FLAGS, COMPRESS_OUTPUT_MODE, after_create));
}

static void open_next(struct pooled_pack *pack)
{
    struct packer *packer = pack->work->strategy_state;
    if (packer->next_operation == pack->work->operations)
        return;
    pack->operation = packer->next_operation++;
    pack->file = work_file(pack->work, pack->operation);
    pack->read_so_far = 0;
    submitted(pack, uv_fs_open(loop_get(), &pack->request, pack->file->path, COMPRESS_SOURCE_FLAGS,
                               0, after_open));
}

static void after_read(uv_fs_t *request);

static void read_rest(struct pooled_pack *pack)
{
    int64_t missing = pack->wanted - pack->input_length;
    if (!missing) {
        pack->then(pack);
        return;
    }
    uv_buf_t into =
        uv_buf_init(pack->input.data + pack->input_length, (unsigned)smaller(missing, GIB));
    submitted(pack,
              uv_fs_read(loop_get(), &pack->request, pack->source_fd, &into, 1, -1, after_read));
}

static void after_read(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    int64_t got = take_result(request, "read");
    if (!got)
        compress_fail_short(pack->file);
    pack->input_length += got;
    pack->read_so_far += got;
    pack->lane->bytes += got;
    read_rest(pack);
}

void pack_read(struct pooled_pack *pack, int64_t length, pack_step *then)
{
    pack->wanted = smaller(length, pack->file->size - pack->read_so_far);
    pack->input_length = 0;
    pack->then = then;
    read_rest(pack);
}

static void compute_on_pool(uv_work_t *computation)
{
    struct pooled_pack *pack = computation->data;
    pack->compute(pack);
}

static void after_compute(uv_work_t *computation, int status)
{
    (void)status;
    struct pooled_pack *pack = computation->data;
    pack->then(pack);
}

void pack_compute(struct pooled_pack *pack, pack_step *compute, pack_step *then)
{
    pack->compute = compute;
    pack->then = then;
    submitted(pack, uv_queue_work(loop_get(), &pack->computation, compute_on_pool, after_compute));
}

static void after_write(uv_fs_t *request);

static void write_rest(struct pooled_pack *pack)
{
    int64_t left = pack->output_length - pack->written;
    if (!left) {
        pack->then(pack);
        return;
    }
    uv_buf_t from = uv_buf_init(pack->output.data + pack->written, (unsigned)smaller(left, GIB));
    submitted(pack,
              uv_fs_write(loop_get(), &pack->request, pack->output_fd, &from, 1, -1, after_write));
}

static void after_write(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    pack->written += take_result(request, "write the output for");
    write_rest(pack);
}

void pack_write(struct pooled_pack *pack, pack_step *then)
{
    pack->written = 0;
    pack->then = then;
    write_rest(pack);
}

static void after_output_closed(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    take_result(request, "close the output for");
    pack->lane->operations++;
    open_next(pack);
}

static void after_source_closed(uv_fs_t *request)
{
    struct pooled_pack *pack = request->data;
    take_result(request, "close");
    submitted(pack, uv_fs_close(loop_get(), request, pack->output_fd, after_output_closed));
}

void pack_close(struct pooled_pack *pack)
{
    buffer_release(&pack->input);
    buffer_release(&pack->output);
    submitted(pack, uv_fs_close(loop_get(), &pack->request, pack->source_fd, after_source_closed));
}

void pack_start(struct work *work, pack_step *on_open)
{
    struct packer *packer = work->strategy_state =
        xcalloc(1, sizeof *packer + (size_t)work->lane_count * sizeof *packer->packs);
    packer->on_open = on_open;
    for (int64_t i = 0; i < work->lane_count; i++) {
        struct pooled_pack *pack = &packer->packs[i];
        pack->work = work;
        pack->lane = &work->lanes[i];
        pack->request.data = pack->computation.data = pack;
    }
}

static void fill_lanes(struct work *work)
{
    struct packer *packer = work->strategy_state;
    packer->next_operation = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        open_next(&packer->packs[i]);
    work->concurrency_reached = packer->next_operation;
}

void pack_iterate(struct work *work)
{
    loop_run(work, fill_lanes);
}
