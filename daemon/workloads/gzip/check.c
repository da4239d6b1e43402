#include "workloads/gzip/workload.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK = 128 * 1024, GZIP_ONLY = 15 + 16 };

struct check {
    const struct output *output;
    int64_t output_bytes;
    z_stream stream;
    unsigned char packed[BLOCK];
    unsigned char unpacked[BLOCK];
    unsigned char source[BLOCK];
};

/* Returns what is wrong, or NULL. */
static const char *compare(struct check *check, int packed_fd, int source_fd, int64_t size)
{
    z_stream *stream = &check->stream;
    int64_t matched = 0;
    int status = Z_OK;
    inflateReset(stream);
    stream->avail_in = 0;
    stream->avail_out = 1;
    while (!cancel_due(check->output->cancel)) {
        if (!stream->avail_in && (stream->avail_out || status == Z_STREAM_END)) {
            ssize_t got = read(packed_fd, check->packed, BLOCK);
            if (got <= 0)
                break;
            check->output_bytes += got;
            stream->next_in = check->packed;
            stream->avail_in = (uInt)got;
        }
        /* zlib stops after each member. */
        if (status == Z_STREAM_END)
            inflateReset(stream);
        stream->next_out = check->unpacked;
        stream->avail_out = BLOCK;
        status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return "is not valid gzip";
        size_t length = BLOCK - stream->avail_out;
        if (pread(source_fd, check->source, length, matched) != (ssize_t)length ||
            memcmp(check->source, check->unpacked, length) != 0)
            return "differs from it";
        matched += (int64_t)length;
    }
    return status == Z_STREAM_END && matched == size ? NULL : "is cut short";
}

static int check_file(struct check *check, const struct listed_file *source, int64_t operation,
                      struct error *error)
{
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int source_fd = openat(check->output->files_fd, source->path, flags);
    if (source_fd < 0)
        return error_from_errno(error, "cannot use the file %s", source->path);
    char name[32];
    snprintf(name, sizeof name, "%" PRId64 ".gz", operation);
    int fd = openat(check->output->output_fd, name, flags);
    const char *fault = fd < 0 ? "is missing" : compare(check, fd, source_fd, source->size);
    files_close(&fd);
    files_close(&source_fd);
    return fault ? error_set(error, ERROR_SYSTEM, "verification failed: the output for %s %s",
                             source->path, fault)
                 : 0;
}

int64_t gzip_check_output(const struct output *output, struct error *error)
{
    struct listed_files sources = output->request->files;
    int64_t operations = (int64_t)sources.count * output->request->bench.passes;
    struct check *check = xcalloc(1, sizeof *check);
    check->output = output;
    int failed = inflateInit2(&check->stream, GZIP_ONLY) == Z_OK
                     ? 0
                     : error_set(error, ERROR_SYSTEM, "cannot start zlib");
    for (int64_t i = 0; !failed && i < operations; i++)
        failed = check_file(check, &sources.items[(size_t)i % sources.count], i, error);
    int64_t output_bytes = failed ? -1 : check->output_bytes;
    inflateEnd(&check->stream);
    free(check);
    return output_bytes;
}
