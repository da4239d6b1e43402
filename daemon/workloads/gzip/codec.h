/* The two compressors. One codec serves one thread at a time, and is reused from file to file. */
#pragma once

#include "worker/buffer.h"

#include <zlib.h>

struct codec {
    bool use_libdeflate;
    int level;
    z_stream *zlib; /* both are made on first use */
    struct libdeflate_compressor *libdeflate;
};

/* The most that `size` bytes can grow to. */
int64_t codec_bound(int64_t size);
/* Makes one gzip member in `out`, which has room for the bound, and returns its length. */
int64_t codec_compress(struct codec *codec, const char *data, int64_t size, char *out);
/* A zlib stream at the start of a new gzip member. */
z_stream *codec_begin_stream(struct codec *codec);
