/* Requests and replies as plain data, which any thread may work on. */
#pragma once

#include "base/error.h"
#include "model/record.h"

#define HTTP_JSON "application/json"
#define HTTP_TEXT "text/plain; charset=utf-8"

struct MHD_Connection;

struct http_request {
    const char *method; /* HEAD arrives as GET */
    const char *path;
    struct map parameters;
    struct map headers; /* names in lower case */
    const char *body;   /* followed by a zero byte */
    size_t body_length;
};

/* Copies the request's line and headers out of libmicrohttpd into a zeroed request. Sets `fault`
 * when they are ambiguous or not text. */
void http_request_read(struct arena *arena, struct http_request *request,
                       struct MHD_Connection *connection, const char *method, const char *path,
                       struct error *fault);
/* libmicrohttpd's own decoding, except that %00 cannot cut a path or a value short. */
size_t http_unescape(void *context, struct MHD_Connection *connection, char *text);
/* `fallback` when it is absent. The name is in lower case. */
const char *http_header(const struct http_request *request, const char *name, const char *fallback);

struct http_preference {
    double quality; /* 0 when it is not listed */
    size_t place;
};

/* How much a header such as Accept wants `name`. */
struct http_preference http_preference(const struct http_request *request, const char *header,
                                       const char *name);

struct http_reply {
    unsigned status;
    const char *content_type;
    struct map headers;
    struct arena arena; /* holds the headers */
    struct text body;
};

void http_reply_fini(struct http_reply *reply);
void http_reply_set_header(struct http_reply *reply, const char *name, const char *value);

/* An error, as RFC 9457 has it. */
struct problem {
    const char *type;
    const char *title;
    int64_t status;
    const char *detail;
    const char *field;
};

extern const struct record_type problem_type;

/* The result points into `error`. */
struct problem problem_of(const struct error *error);
/* Makes the reply a problem. Headers already set are kept. */
void http_reply_problem(struct http_reply *reply, const struct error *error);

/* A request's body is kept in memory while it is small, under a budget that all share. A large one
 * goes to a file without a name. These belong to the loop's thread. */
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
/* Gives the request its body. */
int upload_finish(struct upload *upload, struct http_request *request, struct error *error);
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
