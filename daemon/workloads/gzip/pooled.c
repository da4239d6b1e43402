/* `async` and `stream`: an event loop opens, reads, compresses, writes and closes through libuv's
 * pool, one round trip per call. */

#include "worker/loop.h"
#include "workloads/gzip/native.h"

struct pooled_file;
typedef void pooled_step(struct pooled_file *file);

struct pooled_file {
    struct work *work;
    struct lane *lane;
    const struct file *source;
    int64_t operation;
    int source_fd;
    int output_fd;
    struct buffer input;
    struct buffer output;
    int64_t read_so_far;
    int64_t input_length; /* of the last pooled_read(); short only at the end of the file */
    int64_t output_length;
    bool more_output; /* for a stream: the compressor has not caught up */

    uv_fs_t request;
    uv_work_t computation;
    int64_t wanted;
    int64_t written;
    pooled_step *compute;
    pooled_step *then;
};

struct pooled {
    pooled_step *on_open;
    int64_t next_operation;
    struct pooled_file files[];
};

static void submitted(struct pooled_file *file, int failure)
{
    protocol_check(failure, "queue a call for", file->source->path);
    file->work->pool_round_trips++;
}

static int64_t take_result(uv_fs_t *request, const char *call)
{
    const struct pooled_file *file = request->data;
    return protocol_check(loop_take_result(request), call, file->source->path);
}

static void after_create(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    const struct pooled *pooled = file->work->strategy_state;
    file->output_fd = (int)take_result(request, "create the output for");
    pooled->on_open(file);
}

static void after_open(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    file->source_fd = (int)take_result(request, "open");
    submitted(file, uv_fs_open(loop_get(), request,
                               compress_output_path(file->work, file->operation).text,
                               COMPRESS_OUTPUT_FLAGS, COMPRESS_OUTPUT_MODE, after_create));
}

static void open_next(struct pooled_file *file)
{
    struct pooled *pooled = file->work->strategy_state;
    if (pooled->next_operation == file->work->operations)
        return;
    file->operation = pooled->next_operation++;
    file->source = work_file(file->work, file->operation);
    file->read_so_far = 0;
    submitted(file, uv_fs_open(loop_get(), &file->request, file->source->path,
                               COMPRESS_SOURCE_FLAGS, 0, after_open));
}

static void after_read(uv_fs_t *request);

static void read_rest(struct pooled_file *file)
{
    int64_t missing = file->wanted - file->input_length;
    if (!missing) {
        file->then(file);
        return;
    }
    uv_buf_t into =
        uv_buf_init(file->input.data + file->input_length, (unsigned)smaller(missing, GIB));
    submitted(file,
              uv_fs_read(loop_get(), &file->request, file->source_fd, &into, 1, -1, after_read));
}

static void after_read(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    int64_t got = take_result(request, "read");
    if (!got)
        work_fail_resized(file->source);
    file->input_length += got;
    file->read_so_far += got;
    file->lane->bytes += got;
    read_rest(file);
}

static void pooled_read(struct pooled_file *file, int64_t length, pooled_step *then)
{
    file->wanted = smaller(length, file->source->size - file->read_so_far);
    file->input_length = 0;
    file->then = then;
    read_rest(file);
}

static void compute_on_pool(uv_work_t *computation)
{
    struct pooled_file *file = computation->data;
    file->compute(file);
}

static void after_compute(uv_work_t *computation, int status)
{
    struct pooled_file *file = computation->data;
    file->then(file);
}

/* Runs `compute` on the pool. */
static void pooled_compute(struct pooled_file *file, pooled_step *compute, pooled_step *then)
{
    file->compute = compute;
    file->then = then;
    submitted(file, uv_queue_work(loop_get(), &file->computation, compute_on_pool, after_compute));
}

static void after_write(uv_fs_t *request);

static void write_rest(struct pooled_file *file)
{
    int64_t left = file->output_length - file->written;
    if (!left) {
        file->then(file);
        return;
    }
    uv_buf_t from = uv_buf_init(file->output.data + file->written, (unsigned)smaller(left, GIB));
    submitted(file,
              uv_fs_write(loop_get(), &file->request, file->output_fd, &from, 1, -1, after_write));
}

static void after_write(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    file->written += take_result(request, "write the output for");
    write_rest(file);
}

static void pooled_write(struct pooled_file *file, pooled_step *then)
{
    file->written = 0;
    file->then = then;
    write_rest(file);
}

static void after_output_closed(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    take_result(request, "close the output for");
    file->lane->operations++;
    open_next(file);
}

static void after_source_closed(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    take_result(request, "close");
    submitted(file, uv_fs_close(loop_get(), request, file->output_fd, after_output_closed));
}

static void pooled_close(struct pooled_file *file)
{
    buffer_release(&file->input);
    buffer_release(&file->output);
    submitted(file, uv_fs_close(loop_get(), &file->request, file->source_fd, after_source_closed));
}

/* `on_open` takes over each file, allocates the buffers, and ends with pooled_close(). */
static void pooled_start(struct work *work, pooled_step *on_open)
{
    struct pooled *pooled = work->strategy_state =
        xcalloc(1, sizeof *pooled + (size_t)work->lane_count * sizeof *pooled->files);
    pooled->on_open = on_open;
    for (int64_t i = 0; i < work->lane_count; i++) {
        struct pooled_file *file = &pooled->files[i];
        file->work = work;
        file->lane = &work->lanes[i];
        file->request.data = file->computation.data = file;
    }
}

static void fill_lanes(struct work *work)
{
    struct pooled *pooled = work->strategy_state;
    pooled->next_operation = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        open_next(&pooled->files[i]);
    work->concurrency_reached = pooled->next_operation;
}

static void pooled_iterate(struct work *work)
{
    loop_run(work, fill_lanes);
}

/* `async`: a file is read whole, compressed, and written whole. */

static void compress_whole(struct pooled_file *file)
{
    file->output_length = codec_compress(codec_of(file->work, file->lane), file->input.data,
                                         file->input_length, file->output.data);
}

static void on_compressed(struct pooled_file *file)
{
    pooled_write(file, pooled_close);
}

static void on_file_read(struct pooled_file *file)
{
    pooled_compute(file, compress_whole, on_compressed);
}

static void on_async_open(struct pooled_file *file)
{
    file->input = compress_allocate(file->source->size);
    file->output = compress_allocate(codec_bound(file->source->size));
    pooled_read(file, file->source->size, on_file_read);
}

static void start_async(struct work *work)
{
    pooled_start(work, on_async_open);
}

const struct strategy gzip_async = {
    .name = "async", .plan = loop_plan, .start = start_async, .iterate = pooled_iterate};

/* `stream`: the next chunk is read only when the last has been written. */

/* As in Node.js. */
#define OUTPUT_CHUNK (16 * KIB)

static z_stream *stream_of(const struct pooled_file *file)
{
    return codec_of(file->work, file->lane)->zlib;
}

static int64_t chunk_size_for(const struct pooled_file *file)
{
    return smaller(smaller(file->work->chunk_size, file->source->size), GIB);
}

static bool read_all(const struct pooled_file *file)
{
    return file->read_so_far == file->source->size;
}

static void deflate_some(struct pooled_file *file)
{
    z_stream *stream = stream_of(file);
    stream->next_out = (Bytef *)file->output.data;
    stream->avail_out = OUTPUT_CHUNK;
    int status = deflate(stream, read_all(file) ? Z_FINISH : Z_NO_FLUSH);
    if (status == Z_STREAM_ERROR)
        protocol_fail(RUN_FAILED, "the compressor failed");
    file->output_length = OUTPUT_CHUNK - stream->avail_out;
    file->more_output = status != Z_STREAM_END && stream->avail_out == 0;
}

static void on_chunk_read(struct pooled_file *file);
static void on_deflated(struct pooled_file *file);

static void on_written(struct pooled_file *file)
{
    if (file->more_output)
        pooled_compute(file, deflate_some, on_deflated);
    else if (read_all(file))
        pooled_close(file);
    else
        pooled_read(file, chunk_size_for(file), on_chunk_read);
}

static void on_deflated(struct pooled_file *file)
{
    pooled_write(file, on_written);
}

static void on_chunk_read(struct pooled_file *file)
{
    stream_of(file)->next_in = (Bytef *)file->input.data;
    stream_of(file)->avail_in = (uInt)file->input_length;
    pooled_compute(file, deflate_some, on_deflated);
}

static void on_stream_open(struct pooled_file *file)
{
    codec_begin_stream(codec_of(file->work, file->lane));
    file->input = compress_allocate(chunk_size_for(file));
    file->output = compress_allocate(OUTPUT_CHUNK);
    pooled_read(file, chunk_size_for(file), on_chunk_read);
}

static void start_stream(struct work *work)
{
    pooled_start(work, on_stream_open);
}

const struct strategy gzip_stream = {
    .name = "stream", .plan = loop_plan, .start = start_stream, .iterate = pooled_iterate};
