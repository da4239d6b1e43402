#include "workloads/gzip/compress.h"

#include "base/error.h"
#include "os/os.h"
#include "worker/protocol.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const struct buffer_style plain = {.alignment = 1};

static void prepare(struct work *work)
{
    struct codec *codecs = work->workload_state = xcalloc((size_t)work->lane_count, sizeof *codecs);
    const json_t *decider = work->chosen ? work->chosen : work->settings;
    for (int64_t i = 0; i < work->lane_count; i++)
        codecs[i] = (struct codec){.use_libdeflate = json_text_is(decider, "codec", "libdeflate"),
                                   .level = (int)json_get_integer(work->settings, "level")};
    buffer_set_up(&plain);
}

/* Overwriting a file instead would make ext4 write it back at once, on the clock. */
static void reset(struct work *work)
{
    if (files_empty_directory(AT_FDCWD, work->output_directory))
        protocol_fail_call("empty", work->output_directory, errno);
}

const struct workload gzip_workload = {.prepare = prepare, .reset = reset};

struct output_path compress_output_path(const struct work *work, int64_t operation)
{
    struct output_path path;
    snprintf(path.text, sizeof path.text, "%s/%" PRId64 ".gz", work->output_directory, operation);
    return path;
}

struct codec *compress_codec(const struct work *work, const struct lane *lane)
{
    return (struct codec *)work->workload_state + (lane - work->lanes);
}

struct buffer compress_allocate(int64_t size)
{
    return buffer_allocate(&plain, size);
}

int64_t compress_check(int64_t result, const char *call, const char *path)
{
    if (result < 0)
        protocol_fail_call(call, path, (int)-result);
    return result;
}

void compress_fail_short(const struct file *file)
{
    protocol_fail("failed", "%s is no longer %" PRId64 " bytes long: something changed it",
                  file->path, file->size);
}

void compress_read(const struct file *file, int64_t offset, int64_t length, char *into)
{
    int fd =
        (int)compress_check(or_errno(open(file->path, COMPRESS_SOURCE_FLAGS)), "open", file->path);
    for (int64_t done = 0; done < length;) {
        ssize_t got = pread(fd, into + done, (size_t)(length - done), offset + done);
        if (!got)
            compress_fail_short(file);
        done += compress_check(or_errno(got), "read", file->path);
    }
    compress_close(fd);
}

int compress_create(const struct work *work, int64_t operation)
{
    struct output_path path = compress_output_path(work, operation);
    int fd = open(path.text, COMPRESS_OUTPUT_FLAGS, COMPRESS_OUTPUT_MODE);
    return (int)compress_check(or_errno(fd), "create", path.text);
}

void compress_write(int fd, const char *data, int64_t length)
{
    compress_check(or_errno(files_write_all(fd, data, (size_t)length)), "write", "the output");
}

void compress_close(int fd)
{
    compress_check(or_errno(close(fd)), "close", "a file");
}

void compress_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    const struct file *file = work_file(work, operation);
    struct buffer input = compress_allocate(file->size);
    struct buffer output = compress_allocate(codec_bound(file->size));
    compress_read(file, 0, file->size, input.data);
    int64_t length =
        codec_compress(compress_codec(work, lane), input.data, file->size, output.data);
    int fd = compress_create(work, operation);
    compress_write(fd, output.data, length);
    compress_close(fd);
    buffer_release(&output);
    buffer_release(&input);
    lane->bytes += file->size;
    lane->operations++;
}
