/* libmicrohttpd inside a libuv loop. Everything here runs on the loop's thread.
 *
 * The handler gets each complete request as an exchange, and owns it until it calls http_respond()
 * or http_stream_end(), at once or later. */
#pragma once

#include "http/message.h"

#include <uv.h>

#define HTTP_LARGEST_BODY (1024 * 1024)

struct http_server;
struct http_exchange;
typedef void http_handler(void *context, struct http_exchange *exchange);

/* Takes over the listening socket. */
struct http_server *http_server_create(uv_loop_t *loop, int listen_fd, http_handler *handler,
                                       void *context, struct error *error);
/* Only once the handler owns no exchange. The memory goes when the loop next runs. */
void http_server_destroy(struct http_server *server);

const struct http_request *http_exchange_request(const struct http_exchange *exchange);
bool http_exchange_is_abandoned(const struct http_exchange *exchange);

/* Both empty the reply. */
void http_respond(struct http_exchange *exchange, struct http_reply *reply);
/* The first call also sends the status and headers. */
void http_stream_write(struct http_exchange *exchange, struct http_reply *reply);
void http_stream_end(struct http_exchange *exchange);
