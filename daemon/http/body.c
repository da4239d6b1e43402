/* Keeps the body of a request, and tags and compresses that of a reply. */

#include "base/numbers.h"
#include "http/message.h"
#include "os/os.h"
#include "os/secret.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>

#define LARGEST_IN_MEMORY MIB
#define MEMORY_BUDGET (64 * MIB)
/* So that slow uploads which use the budget up cannot keep an ordinary spec out. */
#define ALWAYS_TAKEN (16 * KIB)
#define CANNOT_KEEP "The body cannot be kept in the state directory"

static void release_memory(struct upload *upload)
{
    upload->all->in_memory -= upload->start.length;
    text_fini(&upload->start);
}

static int add_to_file(struct upload *upload, const char *bytes, size_t length)
{
    if (upload->fd < 0) {
        upload->fd = files_open_temporary(upload->all->directory);
        if (upload->fd < 0 || files_write_all(upload->fd, upload->start.data, upload->start.length))
            return -1;
        release_memory(upload);
    }
    return files_write_all(upload->fd, bytes, length);
}

int upload_add(struct upload *upload, const char *bytes, size_t length, struct error *error)
{
    upload->length += length;
    if (upload->length > LARGEST_IN_MEMORY)
        return add_to_file(upload, bytes, length) ? error_from_errno(error, CANNOT_KEEP) : 0;
    if (upload->length > ALWAYS_TAKEN && upload->all->in_memory + length > MEMORY_BUDGET)
        return error_set(error, ERROR_BUSY,
                         "Too many large requests are arriving at once; try again shortly.");
    text_append(&upload->start, bytes, length);
    upload->all->in_memory += length;
    return 0;
}

int upload_finish(struct upload *upload, struct http_request *request, struct error *error)
{
    if (upload->fd >= 0) {
        void *mapping = files_write_all(upload->fd, "", 1)
                            ? MAP_FAILED
                            : mmap(NULL, upload->length + 1, PROT_READ, MAP_SHARED, upload->fd, 0);
        if (mapping == MAP_FAILED)
            return error_from_errno(error, CANNOT_KEEP);
        upload->mapping = mapping;
    }
    request->body = upload->mapping ? upload->mapping : text_get(&upload->start);
    request->body_length = upload->length;
    return 0;
}

void upload_fini(struct upload *upload)
{
    if (upload->mapping)
        munmap(upload->mapping, upload->length + 1);
    files_close(&upload->fd);
    release_memory(upload);
    *upload = (struct upload){.all = upload->all, .fd = -1};
}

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

void delivery_prepare(const struct http_request *request, struct http_reply *reply)
{
    if (reply->status == 200 && string_is(request->method, "GET")) {
        /* The tag is weak, so that it stands for the compressed form too. */
        const char *tag =
            arena_printf(&reply->arena, "W/\"%.32s\"", secret_digest(text_get(&reply->body)).text);
        const char *known = http_header(request, "if-none-match", "");
        http_reply_set_header(reply, "ETag", tag);
        if (strstr(known, tag + strlen("W/")) || string_is(known, "*"))
            reply->status = 304; /* libmicrohttpd sends no body with it */
    }
    http_reply_set_header(reply, "Vary", "Accept, Accept-Encoding");
    /* libmicrohttpd gives a 304 the length of its body, which must be that of the 200. */
    bool worthwhile = reply->body.length >= WORTH_COMPRESSING;
    struct compressor *compressor = worthwhile ? compressor_create(request, reply) : NULL;
    if (compressor)
        compressor_compress(compressor, &reply->body, true);
    compressor_destroy(compressor);
    /* A cache would put this header on its copy, which may be the plain one. */
    if (reply->status == 304)
        map_remove(&reply->headers, "Content-Encoding");
}
