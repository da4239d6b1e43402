/* libmicrohttpd inside a libuv loop. Everything here runs on the loop's thread.
 *
 * The handler gets each complete request as an exchange, and owns it until it calls http_end(), at
 * once or later. */
#pragma once

#include "http/certificate.h"
#include "http/message.h"

#include <uv.h>

struct listener {
    const char *given; /* HOST:PORT, with an IPv6 host in brackets */
    struct sockaddr_storage address;
    socklen_t length;
    int fd; /* this and the URL are set by listener_open() */
    char url[128];
};

/* Opens nothing, so it also serves to check an address. */
int listener_resolve(struct listener *listener, const char *address, bool loopback_only,
                     struct error *error);
int listener_open(struct listener *listener, const char *scheme, struct error *error);

struct http_server;
struct http_exchange;
typedef void http_handler(void *context, struct http_exchange *exchange,
                          const struct http_request *request);

/* The most bytes that a request with this head may bring. May refuse it at once. */
typedef size_t http_body_limit(void *context, const struct http_request *head,
                               struct error *refusal);
typedef void http_drained(void *waiter);

struct http_server_options {
    int listen_fd; /* which the server takes over */
    /* Optional: makes it HTTPS. The owner may replace it, for the connections that follow. */
    struct certificate *const *certificate;
    const char *upload_directory; /* for large bodies */
    http_handler *handler;
    http_body_limit *body_limit;
    http_drained *drained;
    void *context;
};

/* The most connections at once. */
size_t http_server_capacity(void);
struct http_server *http_server_create(struct arena *arena, uv_loop_t *loop,
                                       const struct http_server_options *options,
                                       struct error *error);
/* Only once the handler owns no exchange. The arena must outlive the loop. */
void http_server_stop(struct http_server *server);

bool http_exchange_is_abandoned(const struct http_exchange *exchange);

/* Empties the reply. Of a stream, only the first call sends the status and headers. */
void http_write(struct http_exchange *exchange, struct http_reply *reply, bool streaming);
/* Calls `drained` once, when all that was written has been sent or the client has gone. */
void http_stream_await(struct http_exchange *exchange, void *waiter);
/* The client of a stream can see that it was broken off. */
void http_end(struct http_exchange *exchange, bool broken_off);
