#include "http/delivery.h"

#include "base/numbers.h"
#include "base/secret.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define WORTH_COMPRESSING (2 * KIB)

/* The fastest level, because a sample may be running beside it. */
enum { LEVEL = 1, GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };

struct compressor {
    z_stream stream;
};

struct compressor *compressor_create(const struct http_request *request, struct http_reply *reply)
{
    http_reply_set_header(reply, "Vary", "Accept, Accept-Encoding");
    if (!(http_preference(request, "accept-encoding", "gzip").quality > 0))
        return NULL;
    struct compressor *compressor = xcalloc(1, sizeof *compressor);
    if (deflateInit2(&compressor->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        free(compressor);
        return NULL;
    }
    http_reply_set_header(reply, "Content-Encoding", "gzip");
    return compressor;
}

void compressor_compress(struct compressor *compressor, struct text *piece, bool last)
{
    z_stream *stream = &compressor->stream;
    struct text compressed = {0};
    size_t taken = 0;
    do {
        unsigned char block[16 * KIB];
        if (!stream->avail_in) {
            stream->next_in = (unsigned char *)text_get(piece) + taken;
            stream->avail_in = (unsigned)smaller((int64_t)(piece->length - taken), GIB);
            taken += stream->avail_in;
        }
        stream->next_out = block;
        stream->avail_out = sizeof block;
        deflate(stream, taken < piece->length ? Z_NO_FLUSH : last ? Z_FINISH : Z_SYNC_FLUSH);
        text_append(&compressed, block, sizeof block - stream->avail_out);
    } while (taken < piece->length || !stream->avail_out);
    text_fini(piece);
    *piece = compressed;
}

void compressor_destroy(struct compressor *compressor)
{
    if (compressor)
        deflateEnd(&compressor->stream);
    free(compressor);
}

/* The tag is weak, so that it stands for the compressed form too. */
static bool tag_and_match(const struct http_request *request, struct http_reply *reply)
{
    char *tag = xasprintf("W/\"%.32s\"", secret_digest(text_get(&reply->body)).text);
    const char *known = http_header(request, "if-none-match", "");
    bool matches = strstr(known, tag + strlen("W/")) || string_is(known, "*");
    http_reply_set_header(reply, "ETag", "%s", tag);
    free(tag);
    return matches;
}

void delivery_prepare(const struct http_request *request, struct http_reply *reply)
{
    if (reply->status == 200 && string_is(request->method, "GET") && tag_and_match(request, reply))
        reply->status = 304; /* libmicrohttpd sends no body with it */
    http_reply_set_header(reply, "Vary", "Accept, Accept-Encoding");
    struct compressor *compressor = reply->status != 304 && reply->body.length >= WORTH_COMPRESSING
                                        ? compressor_create(request, reply)
                                        : NULL;
    if (compressor)
        compressor_compress(compressor, &reply->body, true);
    compressor_destroy(compressor);
}
