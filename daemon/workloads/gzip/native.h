/* `gzip` in the worker: each file to a .gz of its own, named by its operation's number. The daemon
 * decompresses and compares the output, so nothing here checks it. */
#pragma once

#include "worker/buffer.h"
#include "worker/work.h"
#include "workloads/gzip/workload.h"

#include <fcntl.h>
#include <zlib.h>

#define COMPRESS_SOURCE_FLAGS (O_RDONLY | O_NOFOLLOW)
#define COMPRESS_OUTPUT_FLAGS (O_WRONLY | O_CREAT | O_EXCL)
#define COMPRESS_OUTPUT_MODE 0600

extern const struct strategy gzip_async, gzip_stream;

/* Each lane has a compressor, which is reused from file to file. */
struct codec {
    struct gzip_settings settings;
    z_stream *zlib; /* both are made on first use */
    struct libdeflate_compressor *libdeflate;
};

struct codec *codec_of(const struct work *work, const struct lane *lane);
/* The most that `size` bytes can grow to. */
int64_t codec_bound(int64_t size);
/* Makes one gzip member in `out`, which has room for the bound, and returns its length. */
int64_t codec_compress(struct codec *codec, const char *data, int64_t size, char *out);
/* A zlib stream at the start of a new gzip member. */
z_stream *codec_begin_stream(struct codec *codec);

struct output_path {
    char text[96];
};

struct output_path compress_output_path(const struct work *work, int64_t operation);
struct buffer compress_allocate(int64_t size);
