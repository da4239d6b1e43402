/* Bodies. That of a request is kept while it arrives and is worked on: a small one in memory, under
 * a budget that all share, and a large one in a file without a name. That of a reply gets an ETag
 * and is compressed, which is safe on any thread. */
#pragma once

#include "http/message.h"

struct uploads {
    const char *directory;
    size_t in_memory;
};

/* It starts with `all` set and an `fd` of -1. */
struct upload {
    struct uploads *all;
    struct text start;
    size_t length;
    int fd;
    char *mapping;
};

int upload_add(struct upload *upload, const char *bytes, size_t length, struct error *error);
/* The whole body and a zero byte, or NULL. */
const char *upload_finish(struct upload *upload, struct error *error);
/* Leaves it empty. */
void upload_fini(struct upload *upload);

/* Gives a whole reply its ETag, and makes it a 304 or compresses it as the request allows. */
void delivery_prepare(const struct http_request *request, struct http_reply *reply);

/* Compresses a stream. */
struct compressor;

/* NULL unless the client takes gzip. Sets the reply's headers. */
struct compressor *compressor_create(const struct http_request *request, struct http_reply *reply);
/* Replaces the stream's next piece by its compressed form. */
void compressor_compress(struct compressor *compressor, struct text *piece, bool last);
void compressor_destroy(struct compressor *compressor);
