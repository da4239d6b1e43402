#include "workloads/gzip/check.h"

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK = 128 * 1024, GZIP_ONLY = 15 + 16 };

struct check {
    int output_fd;
    const struct cancel_token *cancel;
    int64_t operation;
    int64_t output_bytes;
    const char *fault;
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
    while (!cancel_due(check->cancel)) {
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

static int check_file(int source_fd, int64_t size, void *context)
{
    struct check *check = context;
    char name[32];
    snprintf(name, sizeof name, "%" PRId64 ".gz", check->operation);
    int fd = openat(check->output_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    check->fault = fd < 0 ? "is missing" : compare(check, fd, source_fd, size);
    files_close(&fd);
    check->operation += !check->fault;
    errno = EIO;
    return check->fault ? -1 : 0;
}

int64_t gzip_check_outputs(const struct dataset *sources, int64_t passes, int output_fd,
                           const struct cancel_token *cancel, struct error *error)
{
    struct check *check = xcalloc(1, sizeof *check);
    check->output_fd = output_fd;
    check->cancel = cancel;
    int failed = inflateInit2(&check->stream, GZIP_ONLY) == Z_OK
                     ? 0
                     : error_set(error, ERROR_SYSTEM, "cannot start zlib");
    for (int64_t pass = 0; !failed && pass < passes; pass++)
        failed = dataset_each_file(sources, check_file, check, error);
    if (check->fault) {
        const json_t *source =
            json_array_get(sources->files, (size_t)(check->operation % sources->file_count));
        error_set(error, ERROR_SYSTEM, "verification failed: the output for %s %s",
                  json_get_text(source, "path"), check->fault);
    }
    int64_t output_bytes = failed ? -1 : check->output_bytes;
    inflateEnd(&check->stream);
    free(check);
    return output_bytes;
}
