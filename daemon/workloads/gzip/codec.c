/* The two compressors. */

#include "workloads/gzip/native.h"

#include <libdeflate.h>

/* zlib's own defaults, which Node.js uses too; 16 more bits ask for gzip framing. */
enum { WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };

int64_t codec_bound(int64_t size)
{
    return size + size / 256 + 256;
}

z_stream *codec_begin_stream(struct codec *codec)
{
    int status;
    if (codec->zlib) {
        status = deflateReset(codec->zlib);
    } else {
        codec->zlib = xcalloc(1, sizeof *codec->zlib);
        status = deflateInit2(codec->zlib, (int)codec->settings.level, Z_DEFLATED, WINDOW_BITS,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    }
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

static int64_t compress_with_libdeflate(struct codec *codec, const char *data, int64_t size,
                                        char *out)
{
    if (!codec->libdeflate)
        codec->libdeflate = libdeflate_alloc_compressor((int)codec->settings.level);
    if (!codec->libdeflate)
        protocol_fail_call("start", "libdeflate", ENOMEM);
    return (int64_t)libdeflate_gzip_compress(codec->libdeflate, data, (size_t)size, out,
                                             (size_t)codec_bound(size));
}

int64_t codec_compress(struct codec *codec, const char *data, int64_t size, char *out)
{
    int64_t length = codec->settings.codec == CODEC_LIBDEFLATE
                         ? compress_with_libdeflate(codec, data, size, out)
                         : compress_with_zlib(codec, data, size, out);
    if (!length)
        protocol_fail(RUN_FAILED, "the compressor failed");
    return length;
}
