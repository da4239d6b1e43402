/* Spares a client what it has already, and compresses the rest. For any thread. */
#pragma once

#include "http/message.h"

/* Gives a whole reply its ETag, and makes it a 304 or compresses it as the request allows. */
void delivery_prepare(const struct http_request *request, struct http_reply *reply);

/* Compresses a stream. */
struct packer;

/* NULL unless the client takes gzip. Sets the reply's headers. */
struct packer *packer_create(const struct http_request *request, struct http_reply *reply);
/* Replaces the stream's next piece by its compressed form. */
void packer_pack(struct packer *packer, struct text *piece, bool last);
void packer_destroy(struct packer *packer);
