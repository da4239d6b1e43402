/* ETags and compression. Safe on any thread. */
#pragma once

#include "http/message.h"

/* Gives a whole reply its ETag, and makes it a 304 or compresses it as the request allows. */
void delivery_prepare(const struct http_request *request, struct http_reply *reply);

/* Compresses a stream. */
struct compressor;

/* NULL unless the client takes gzip. Sets the reply's headers. */
struct compressor *compressor_create(const struct http_request *request, struct http_reply *reply);
/* Replaces the stream's next piece by its compressed form. */
void compressor_compress(struct compressor *compressor, struct text *piece, bool last);
void compressor_destroy(struct compressor *compressor);
