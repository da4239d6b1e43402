#include "http/server.h"

#include "base/numbers.h"
#include "os/os.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define MAX_DISCARDED (64 * MIB)
#define TLS_VERSIONS "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

enum {
    MAX_CONNECTIONS = 4096,
    /* Accepted beyond those, while the ones that were shut to make room are still closing. */
    SPARE_CONNECTIONS = 64,
    IDLE_TIMEOUT_S = 30,
    STREAM_BLOCK = 16 * 1024,
    LAST_RUNS = 4, /* to flush replies before stopping */
};

/* When there are too many connections, the one that has kept the server waiting longest is shut, so
 * that slow or dead clients cannot lock others out. One that waits for the server is never shut. */
struct client {
    int fd;
    bool awaited; /* it is its turn, to send or to read */
    bool shut;
    struct certificate *certificate; /* NULL without HTTPS */
    TAILQ_ENTRY(client) link;
};

struct http_server {
    struct MHD_Daemon *daemon;
    struct http_server_options options;
    uv_poll_t poll;
    uv_timer_t timer;
    uv_async_t wakeup; /* a zero timer could starve the loop before libuv 1.48 */
    size_t capacity;
    size_t client_count;          /* without those that are shut */
    TAILQ_HEAD(, client) awaited; /* oldest first */
    struct uploads uploads;
};

struct http_exchange {
    struct http_server *server;
    struct MHD_Connection *connection; /* NULL once libmicrohttpd is done with it */
    struct client *client;             /* valid as long as the connection */
    struct arena arena;                /* holds the request */
    struct http_request request;
    struct error fault;
    struct upload upload;
    size_t body_limit;
    size_t discarded;
    struct http_reply reply; /* of a stream, the body is what has yet to be sent */
    size_t sent;             /* of that */
    void *waiter;            /* to be told when that has been sent */
    bool broken_off;
    bool held; /* by the handler */
    bool streaming;
    bool suspended; /* resuming twice is undefined */
};

static void on_timer(uv_timer_t *timer)
{
    uv_async_send(timer->data);
}

static void run(uv_async_t *wakeup)
{
    struct http_server *server = wakeup->data;
    MHD_run(server->daemon);
    MHD_UNSIGNED_LONG_LONG timeout;
    if (MHD_get_timeout(server->daemon, &timeout) != MHD_YES)
        uv_timer_stop(&server->timer);
    else if (timeout)
        uv_timer_start(&server->timer, on_timer, timeout, 0);
    else
        uv_async_send(&server->wakeup);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    run(poll->data);
}

static void set_awaited(struct http_server *server, struct client *client, bool awaited)
{
    if (client->awaited)
        TAILQ_REMOVE(&server->awaited, client, link);
    client->awaited = awaited && !client->shut;
    if (client->awaited)
        TAILQ_INSERT_TAIL(&server->awaited, client, link);
}

static void stop_counting(struct http_server *server, struct client *client)
{
    server->client_count -= !client->shut;
    client->shut = true;
    set_awaited(server, client, false);
}

static void suspend(struct http_exchange *exchange)
{
    set_awaited(exchange->server, exchange->client, false);
    exchange->suspended = true;
    MHD_suspend_connection(exchange->connection);
}

static void resume(struct http_exchange *exchange)
{
    if (!exchange->suspended)
        return;
    exchange->suspended = false;
    set_awaited(exchange->server, exchange->client, true);
    MHD_resume_connection(exchange->connection);
    /* Resuming does not wake an external loop in libmicrohttpd 0.9. */
    uv_async_send(&exchange->server->wakeup);
}

static void destroy_if_unowned(struct http_exchange *exchange)
{
    if (exchange->connection || exchange->held)
        return;
    upload_fini(&exchange->upload);
    arena_fini(&exchange->arena);
    http_reply_fini(&exchange->reply);
    free(exchange);
}

static void report_drained(struct http_exchange *exchange)
{
    if (exchange->waiter)
        exchange->server->options.drained(exchange->waiter);
    exchange->waiter = NULL;
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
    struct http_exchange *exchange = context;
    struct text *pending = &exchange->reply.body;
    if (exchange->broken_off)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!pending->length && !exchange->held)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!pending->length) {
        suspend(exchange);
        report_drained(exchange);
        return 0;
    }
    size_t count = (size_t)smaller((int64_t)(pending->length - exchange->sent), (int64_t)room);
    memcpy(out, pending->data + exchange->sent, count);
    exchange->sent += count;
    if (exchange->sent == pending->length) {
        text_fini(pending);
        exchange->sent = 0;
    }
    return (ssize_t)count;
}

static enum MHD_Result queue_reply(struct http_exchange *exchange)
{
    struct http_reply *reply = &exchange->reply;
    /* The body stays with the exchange, which outlives the response. */
    struct MHD_Response *response =
        exchange->streaming ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK,
                                                                read_stream, exchange, NULL)
                            : MHD_create_response_from_buffer(reply->body.length, reply->body.data,
                                                              MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    if (reply->content_type)
        MHD_add_response_header(response, "Content-Type", reply->content_type);
    MHD_add_response_header(response, "Cache-Control", "no-cache");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    /* The dashboard saves a chart by way of an image in a data: address. */
    if (!map_find(reply->headers, "Content-Security-Policy"))
        MHD_add_response_header(response, "Content-Security-Policy",
                                "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                                "form-action 'self'; frame-ancestors 'none'");
    FOR_EACH (header, reply->headers)
        MHD_add_response_header(response, header->name, header->value.text);
    if (exchange->streaming) /* or nginx holds the events back */
        MHD_add_response_header(response, "X-Accel-Buffering", "no");
    enum MHD_Result queued = MHD_queue_response(exchange->connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result refuse(struct http_exchange *exchange)
{
    http_reply_problem(&exchange->reply, &exchange->fault);
    return queue_reply(exchange);
}

static void check_body_size(struct http_exchange *exchange, uint64_t size)
{
    if (size > exchange->body_limit && !exchange->fault.kind)
        error_set(&exchange->fault, ERROR_TOO_LARGE,
                  "The body is larger than the limit of %zu bytes.", exchange->body_limit);
}

/* No reply can be made during an upload. A refused one is read to its end, if that comes soon. */
static enum MHD_Result take_upload(struct http_exchange *exchange, const char *bytes, size_t *size)
{
    check_body_size(exchange, exchange->upload.length + *size);
    if (exchange->fault.kind || upload_add(&exchange->upload, bytes, *size, &exchange->fault)) {
        upload_fini(&exchange->upload);
        exchange->discarded += *size;
    }
    *size = 0;
    return exchange->discarded > exchange->body_limit + MAX_DISCARDED ? MHD_NO : MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    struct http_server *server = context;
    const struct http_server_options *options = &server->options;
    struct http_exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = xcalloc(1, sizeof *exchange);
        exchange->server = server;
        exchange->connection = connection;
        exchange->client =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        exchange->upload = (struct upload){.all = &server->uploads, .fd = -1};
        http_request_read(&exchange->arena, &exchange->request, connection, method, url,
                          &exchange->fault);
        exchange->body_limit =
            options->body_limit(options->context, &exchange->request, &exchange->fault);
        uint64_t announced =
            strtoull(http_header(&exchange->request, "content-length", "0"), NULL, 10);
        check_body_size(exchange, announced);
        /* A reply now closes the connection, so others wait for the end of the request. */
        return announced > exchange->body_limit ? refuse(exchange) : MHD_YES;
    }
    if (*upload_size)
        return take_upload(exchange, upload, upload_size);
    if (!exchange->request.body) {
        if (exchange->fault.kind ||
            upload_finish(&exchange->upload, &exchange->request, &exchange->fault))
            return refuse(exchange);
        exchange->held = true;
        options->handler(options->context, exchange, &exchange->request);
    }
    if (exchange->reply.status)
        return queue_reply(exchange);
    suspend(exchange);
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    struct http_exchange *exchange = *state;
    *state = NULL;
    if (!exchange)
        return;
    set_awaited(exchange->server, exchange->client, true);
    exchange->connection = NULL;
    report_drained(exchange);
    destroy_if_unowned(exchange);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **entry,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http_server *server = context;
    if (event != MHD_CONNECTION_NOTIFY_STARTED) {
        stop_counting(server, *entry);
        certificate_release(((struct client *)*entry)->certificate);
        free(*entry);
        /* At the connection limit, accepting resumes only in the run after a close. */
        uv_async_send(&server->wakeup);
        return;
    }
    struct client *slowest = TAILQ_FIRST(&server->awaited);
    if (++server->client_count > server->capacity && slowest) {
        shutdown(slowest->fd, SHUT_RDWR);
        stop_counting(server, slowest);
    }
    struct client *client = *entry = xcalloc(1, sizeof *client);
    client->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    set_awaited(server, client, true);
    if (!server->options.certificate)
        return;
    /* libmicrohttpd keeps the certificate that it started with, so each session is given ours. */
    client->certificate = certificate_hold(*server->options.certificate);
    gnutls_credentials_set(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
        GNUTLS_CRD_CERTIFICATE, client->certificate->credentials);
}

size_t http_server_capacity(void)
{
    /* Half of the descriptors stay for test files, children and the database. */
    return (size_t)smaller(MAX_CONNECTIONS, files_raise_descriptor_limit() / 2);
}

static int start_daemon(struct http_server *server, struct error *error)
{
    const struct http_server_options *options = &server->options;
    const struct certificate *secure = options->certificate ? *options->certificate : NULL;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, secure ? secure->chain.data : NULL},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, secure ? secure->key.data : NULL},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_VERSIONS},
        {MHD_OPTION_END, 0, NULL}};
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (secure ? MHD_USE_TLS : 0), 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, options->listen_fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)server->capacity + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_NOTIFY_COMPLETED,
        on_completed, server, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_UNESCAPE_CALLBACK, http_unescape, NULL, MHD_OPTION_ARRAY,
        secure ? tls : &tls[COUNT_OF(tls) - 1], MHD_OPTION_END);
    return server->daemon ? 0 : error_from_errno(error, "cannot start the HTTP server");
}

struct http_server *http_server_create(struct arena *arena, uv_loop_t *loop,
                                       const struct http_server_options *options,
                                       struct error *error)
{
    struct http_server *server = ARENA_NEW(arena, struct http_server, 1);
    server->options = *options;
    server->uploads.directory = options->upload_directory;
    server->capacity = http_server_capacity();
    TAILQ_INIT(&server->awaited);
    if (start_daemon(server, error))
        return NULL;
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &server->timer);
    uv_async_init(loop, &server->wakeup, run);
    server->wakeup.data = server;
    server->poll.data = server->timer.data = &server->wakeup;
    uv_poll_start(&server->poll, UV_READABLE, on_ready);
    uv_async_send(&server->wakeup);
    return server;
}

void http_server_stop(struct http_server *server)
{
    for (int i = 0; i < LAST_RUNS; i++)
        MHD_run(server->daemon);
    uv_close((uv_handle_t *)&server->poll, NULL);
    MHD_stop_daemon(server->daemon);
    uv_close((uv_handle_t *)&server->timer, NULL);
    uv_close((uv_handle_t *)&server->wakeup, NULL);
}

bool http_exchange_is_abandoned(const struct http_exchange *exchange)
{
    /* libmicrohttpd does not watch a suspended connection. */
    return !exchange->connection || socket_peer_has_closed(exchange->client->fd);
}

void http_write(struct http_exchange *exchange, struct http_reply *reply, bool streaming)
{
    if (exchange->streaming) {
        text_append(&exchange->reply.body, text_get(&reply->body), reply->body.length);
        http_reply_fini(reply);
    } else {
        exchange->reply = *reply;
        *reply = (struct http_reply){0};
    }
    exchange->streaming = streaming;
    resume(exchange);
}

void http_stream_await(struct http_exchange *exchange, void *waiter)
{
    exchange->waiter = waiter;
    if (!exchange->connection)
        report_drained(exchange);
}

void http_end(struct http_exchange *exchange, bool broken_off)
{
    exchange->broken_off = broken_off;
    exchange->held = false;
    exchange->waiter = NULL;
    upload_fini(&exchange->upload);
    resume(exchange);
    destroy_if_unowned(exchange);
}
