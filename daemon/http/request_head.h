/* Copies a request's line and headers out of libmicrohttpd. Private to http/. */
#pragma once

#include "http/message.h"

#include <microhttpd.h>

/* Sets `fault` when the request is ambiguous or not text. */
void request_head_read_head(struct http_request *request, struct MHD_Connection *connection,
                            const char *method, const char *path, struct error *fault);
/* libmicrohttpd's own decoding, except that %00 cannot cut a path or a value short. */
size_t request_head_unescape(void *context, struct MHD_Connection *connection, char *text);
