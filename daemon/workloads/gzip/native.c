/* `gzip` in the worker: each file to a .gz of its own, named by its operation's number. The daemon
 * decompresses and compares the output, so nothing here checks it. */

#include "worker/loop.h"
#include "workloads/gzip/workload.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define SOURCE_FLAGS (O_RDONLY | O_NOFOLLOW)
#define OUTPUT_FLAGS (O_WRONLY | O_CREAT | O_EXCL)
#define OUTPUT_MODE 0600
#define PATH_SIZE 96

/* zlib's own defaults, which Node.js uses too; 16 more bits ask for gzip framing. */
enum { WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };

static const struct buffer_style plain = {.alignment = 1};
static struct gzip_settings settings; /* of the one case that a worker measures */

/* Each lane has a compressor, which is reused from file to file. */
struct codec {
    z_stream *zlib; /* both are made on first use */
    struct libdeflate_compressor *libdeflate;
};

/* A compressed file, or a part of one. */
struct member {
    struct buffer output;
    int64_t length;
};

static void name_output(const struct work *work, int64_t operation, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "%s/%" PRId64 ".gz", work->request->output_directory, operation);
}

static struct codec *codec_of(const struct work *work, const struct lane *lane)
{
    return (struct codec *)work->workload_state + (lane - work->lanes);
}

/* The most that `size` bytes can grow to. */
static int64_t codec_bound(int64_t size)
{
    return size + size / 256 + 256;
}

/* A zlib stream at the start of a new gzip member. */
static z_stream *codec_begin_stream(struct codec *codec)
{
    if (!codec->zlib)
        codec->zlib = xcalloc(1, sizeof *codec->zlib);
    int status = codec->zlib->state ? deflateReset(codec->zlib)
                                    : deflateInit2(codec->zlib, (int)settings.level, Z_DEFLATED,
                                                   WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status != Z_OK)
        protocol_fail_call("start", "zlib", status == Z_MEM_ERROR ? ENOMEM : EINVAL);
    return codec->zlib;
}

static int64_t compress_with_zlib(struct codec *codec, const char *data, int64_t size, char *out)
{
    z_stream *stream = codec_begin_stream(codec);
    stream->next_in = (Bytef *)data;
    stream->next_out = (Bytef *)out;
    int status;
    /* zlib counts what is available in 32 bits. */
    do {
        int64_t left = size - ((const char *)stream->next_in - data);
        stream->avail_in = (uInt)smaller(left, GIB);
        stream->avail_out =
            (uInt)smaller(codec_bound(size) - ((char *)stream->next_out - out), GIB);
        status = deflate(stream, left <= GIB ? Z_FINISH : Z_NO_FLUSH);
    } while (status == Z_OK);
    return status == Z_STREAM_END ? (char *)stream->next_out - out : 0;
}

/* Makes one gzip member in `out`, which has room for the bound, and returns its length. */
static int64_t codec_compress(struct codec *codec, const char *data, int64_t size, char *out)
{
    int64_t length;
    if (settings.codec == CODEC_ZLIB) {
        length = compress_with_zlib(codec, data, size, out);
    } else {
        if (!codec->libdeflate)
            codec->libdeflate = libdeflate_alloc_compressor((int)settings.level);
        if (!codec->libdeflate)
            protocol_fail_call("start", "libdeflate", ENOMEM);
        length = (int64_t)libdeflate_gzip_compress(codec->libdeflate, data, (size_t)size, out,
                                                   (size_t)codec_bound(size));
    }
    if (!length)
        protocol_fail(RUN_FAILED, "the compressor failed");
    return length;
}

static struct member compress_range(const struct work *work, struct lane *lane,
                                    const struct file *file, int64_t offset, int64_t length)
{
    struct buffer input = buffer_allocate(&plain, length);
    struct member member = {.output = buffer_allocate(&plain, codec_bound(length))};
    int fd = (int)protocol_check(or_errno(open(file->path, SOURCE_FLAGS)), "open", file->path);
    for (int64_t done = 0; done < length;) {
        ssize_t got = pread(fd, input.data + done, (size_t)(length - done), offset + done);
        if (!got)
            work_fail_resized(file);
        done += protocol_check(or_errno(got), "read", file->path);
    }
    protocol_check(or_errno(close(fd)), "close", "a file");
    member.length = codec_compress(codec_of(work, lane), input.data, length, member.output.data);
    buffer_release(&input);
    lane->bytes += length;
    return member;
}

static void write_members(const struct work *work, struct lane *lane, int64_t operation,
                          struct member *members, int64_t count)
{
    char path[PATH_SIZE];
    name_output(work, operation, path);
    int fd = (int)protocol_check(or_errno(open(path, OUTPUT_FLAGS, OUTPUT_MODE)), "create", path);
    for (struct member *member = members; member < members + count; member++) {
        if (files_write_all(fd, member->output.data, (size_t)member->length))
            protocol_fail_call("write", "the output", errno);
        buffer_release(&member->output);
    }
    protocol_check(or_errno(close(fd)), "close", "a file");
    lane->operations++;
}

static void compress_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    const struct file *file = work_file(work, operation);
    struct member whole = compress_range(work, lane, file, 0, file->size);
    write_members(work, lane, operation, &whole, 1);
}

/* `async` and `stream`: an event loop opens, reads, compresses, writes and closes through libuv's
 * pool, one round trip per call. `async` takes a file as one chunk. `stream` reads the next chunk
 * only when the last has been written. */

#define STREAM_OUTPUT_CHUNK (16 * KIB) /* as in Node.js */

static const struct strategy gzip_stream;

enum call { OPEN, CREATE, READ, COMPRESS, WRITE, CLOSE, CLOSE_OUTPUT };
static const char *const call_names[] = {
    "open",  "create the output for", "read", "compress", "write the output for",
    "close", "close the output for"};

struct pooled_file {
    enum call call; /* the one in progress */
    uv_fs_t request;
    uv_work_t computation;
    struct work *work;
    struct lane *lane;
    const struct file *source;
    int64_t operation;
    int source_fd;
    int output_fd;
    struct buffer input;
    struct buffer output;
    int64_t chunk_size;
    int64_t unread; /* of the source */
    int64_t input_length;
    int64_t output_length;
    int64_t written;
    bool more_output; /* for a stream: the compressor has not caught up */
};

static void after_call(uv_fs_t *request);
static void write_rest(struct pooled_file *file);

static void submitted(struct pooled_file *file, enum call call, int failure)
{
    protocol_check(failure, "queue a call for", file->source->path);
    file->call = call;
    file->work->pool_round_trips++;
}

static void compress_on_pool(uv_work_t *computation)
{
    struct pooled_file *file = computation->data;
    struct codec *codec = codec_of(file->work, file->lane);
    if (file->work->strategy != &gzip_stream) {
        file->output_length =
            codec_compress(codec, file->input.data, file->input_length, file->output.data);
        return;
    }
    z_stream *stream = codec->zlib;
    if (!file->more_output) {
        stream->next_in = (Bytef *)file->input.data;
        stream->avail_in = (uInt)file->input_length;
    }
    stream->next_out = (Bytef *)file->output.data;
    stream->avail_out = STREAM_OUTPUT_CHUNK;
    int status = deflate(stream, file->unread ? Z_NO_FLUSH : Z_FINISH);
    if (status == Z_STREAM_ERROR)
        protocol_fail(RUN_FAILED, "the compressor failed");
    file->output_length = STREAM_OUTPUT_CHUNK - stream->avail_out;
    file->more_output = status != Z_STREAM_END && stream->avail_out == 0;
}

static void after_compress(uv_work_t *computation, int status)
{
    struct pooled_file *file = computation->data;
    file->input_length = file->written = 0;
    write_rest(file);
}

/* Fills the input, unless the compressor is still working on it, and then compresses. */
static void read_rest(struct pooled_file *file)
{
    int64_t missing = smaller(smaller(file->chunk_size - file->input_length, file->unread), GIB);
    uv_buf_t into = uv_buf_init(file->input.data + file->input_length, (unsigned)missing);
    if (missing && !file->more_output)
        submitted(
            file, READ,
            uv_fs_read(&event_loop, &file->request, file->source_fd, &into, 1, -1, after_call));
    else
        submitted(file, COMPRESS,
                  uv_queue_work(&event_loop, &file->computation, compress_on_pool, after_compress));
}

static void write_rest(struct pooled_file *file)
{
    uv_fs_t *request = &file->request;
    int64_t left = smaller(file->output_length - file->written, GIB);
    if (left) {
        uv_buf_t from = uv_buf_init(file->output.data + file->written, (unsigned)left);
        submitted(file, WRITE,
                  uv_fs_write(&event_loop, request, file->output_fd, &from, 1, -1, after_call));
    } else if (file->more_output || file->unread) {
        read_rest(file);
    } else {
        buffer_release(&file->input);
        buffer_release(&file->output);
        submitted(file, CLOSE, uv_fs_close(&event_loop, request, file->source_fd, after_call));
    }
}

static void open_next(struct pooled_file *file)
{
    if (file->work->next_operation == file->work->operations)
        return;
    file->operation = file->work->next_operation++;
    file->source = work_file(file->work, file->operation);
    submitted(
        file, OPEN,
        uv_fs_open(&event_loop, &file->request, file->source->path, SOURCE_FLAGS, 0, after_call));
}

static void begin_reading(struct pooled_file *file)
{
    bool streams = file->work->strategy == &gzip_stream;
    int64_t size = file->unread = file->source->size;
    if (streams)
        codec_begin_stream(codec_of(file->work, file->lane));
    file->chunk_size = streams ? smaller(smaller(file->work->chunk_size, size), GIB) : size;
    file->input = buffer_allocate(&plain, file->chunk_size);
    file->output = buffer_allocate(&plain, streams ? STREAM_OUTPUT_CHUNK : codec_bound(size));
    read_rest(file);
}

static void after_call(uv_fs_t *request)
{
    struct pooled_file *file = request->data;
    int64_t result = request->result;
    uv_fs_req_cleanup(request);
    protocol_check(result, call_names[file->call], file->source->path);
    if (file->call == OPEN) {
        file->source_fd = (int)result;
        char path[PATH_SIZE];
        name_output(file->work, file->operation, path);
        submitted(file, CREATE,
                  uv_fs_open(&event_loop, request, path, OUTPUT_FLAGS, OUTPUT_MODE, after_call));
    } else if (file->call == CREATE) {
        file->output_fd = (int)result;
        begin_reading(file);
    } else if (file->call == READ) {
        if (!result)
            work_fail_resized(file->source);
        file->input_length += result;
        file->unread -= result;
        file->lane->bytes += result;
        read_rest(file);
    } else if (file->call == WRITE) {
        file->written += result;
        write_rest(file);
    } else if (file->call == CLOSE) {
        submitted(file, CLOSE_OUTPUT,
                  uv_fs_close(&event_loop, request, file->output_fd, after_call));
    } else {
        file->lane->operations++;
        open_next(file);
    }
}

static void fill_lanes(struct work *work)
{
    if (!work->started)
        work->strategy_state = xcalloc((size_t)work->lane_count, sizeof(struct pooled_file));
    struct pooled_file *file = work->strategy_state;
    for (int64_t i = 0; i < work->lane_count; i++, file++) {
        file->request.data = file->computation.data = file;
        file->work = work;
        file->lane = &work->lanes[i];
        open_next(file);
    }
    work->concurrency_reached = work->next_operation;
}

static const struct strategy gzip_async = {"async", .plan = loop_plan, .iterate = loop_iterate,
                                           .begin = fill_lanes};
static const struct strategy gzip_stream = {"stream", .plan = loop_plan, .iterate = loop_iterate,
                                            .begin = fill_lanes};

/* `tuned`: libdeflate on every processor, longest task first so that all threads end together. A
 * file that would keep one thread busy long after the others is cut into gzip members, which any
 * gzip reads as one file. */

/* Each member starts without history, which costs about 0.3% at the smallest size. */
#define SMALLEST_MEMBER MIB
#define LARGEST_MEMBER (64 * MIB)
#define WORTH_A_THREAD (16 * KIB)

struct cut_file {
    atomic_int_fast64_t compressed;
    struct member members[];
};

struct task {
    int64_t operation;
    int64_t offset;
    int64_t length;
    struct cut_file *cut; /* NULL for a whole file */
    int64_t member;
    int64_t members;
};

static void perform_task(struct work *work, struct lane *lane, int64_t number)
{
    const struct task *task = (const struct task *)work->strategy_state + number;
    struct cut_file *cut = task->cut;
    if (!cut) {
        compress_whole_file(work, lane, task->operation);
        return;
    }
    cut->members[task->member] =
        compress_range(work, lane, work_file(work, task->operation), task->offset, task->length);
    if (atomic_fetch_add(&cut->compressed, 1) == task->members - 1) {
        write_members(work, lane, task->operation, cut->members, task->members);
        atomic_store(&cut->compressed, 0);
    }
}

/* The members of a file stay together, since its output is held until the last is done. */
static int64_t weight_of(const struct task *task)
{
    return task->cut ? INT64_MAX - task->operation : task->length;
}

static int longest_first(const void *left, const void *right)
{
    return (weight_of(left) < weight_of(right)) - (weight_of(left) > weight_of(right));
}

static void plan_tuned(struct work *work)
{
    int64_t threads = clamp(work->bytes / WORTH_A_THREAD, 1, machine_count_processors());
    int64_t member_size = clamp(work->bytes / threads / 2, SMALLEST_MEMBER, LARGEST_MEMBER);
    int64_t tasks = 0;
    for (int64_t operation = 0; operation < work->operations; operation++)
        tasks += larger(1, work_file(work, operation)->size / member_size);
    struct task *next = work->strategy_state = xcalloc((size_t)tasks, sizeof *next);
    for (int64_t operation = 0; operation < work->operations; operation++) {
        int64_t size = work_file(work, operation)->size;
        int64_t count = larger(1, size / member_size);
        int64_t length = divide_up(size, count);
        struct cut_file *cut =
            count > 1 ? xcalloc(1, sizeof *cut + (size_t)count * sizeof *cut->members) : NULL;
        for (int64_t i = 0; i < count; i++)
            *next++ = (struct task){operation, i * length, smaller(length, size - i * length),
                                    cut,       i,          count};
    }
    list_sort(work->strategy_state, (size_t)tasks, sizeof *next, longest_first);

    work->lane_count = smaller(threads, tasks);
    thread_team_start_tasks(work, tasks, perform_task);
    work_choose(work, "mechanism", value_of_text(work->lane_count > 1 ? "threads" : "sync"));
    work_choose(work, "threads", value_of_integer(work->lane_count));
    work_choose(work, "codec", value_of_text("libdeflate"));
    if (tasks > work->operations)
        work_choose(work, "member_size", value_of_integer(member_size));
}

static const struct strategy gzip_tuned = {
    .name = "tuned", .plan = plan_tuned, .iterate = thread_team_iterate};

static void prepare(struct work *work)
{
    settings = gzip_settings_of(work->bench);
    if (work->strategy == &gzip_tuned)
        settings.codec = CODEC_LIBDEFLATE;
    work->workload_state = xcalloc((size_t)work->lane_count, sizeof(struct codec));
    buffer_set_up(&plain);
}

/* Overwriting a file instead would make ext4 write it back at once, on the clock. */
static void reset(struct work *work)
{
    if (files_empty_directory(AT_FDCWD, work->request->output_directory))
        protocol_fail_call("empty", work->request->output_directory, errno);
}

const struct native_workload gzip_native = {
    .name = "gzip",
    .strategies = (const struct strategy *const[]){&sync_strategy, &gzip_async, &gzip_stream,
                                                   &threads_strategy, &gzip_tuned, NULL},
    .prepare = prepare,
    .reset = reset,
    .perform = compress_whole_file,
};
