#include "agent/result_sender.h"

#include "base/clock.h"
#include "base/log.h"
#include "os/ticker.h"

#include <stdlib.h>

/* Not more often, because sending runs beside the next sample. */
#define PROGRESS_INTERVAL SECOND

struct result_sender {
    struct hub_client *hub;
    struct spool *spool;
    struct http_client *connection;
    struct ticker ticker;
    int64_t pause_ns;
    int64_t next_progress_ns;

    pthread_mutex_t lock; /* of the rest */
    struct arena arena;
    struct progress_request *unsent; /* NULL when there is none */
};

/* Anything else, a refused token too, may be mended while the result waits. */
static bool is_final(const struct error *error)
{
    return error->kind == ERROR_TOO_LARGE || string_is(error->field, "runs") ||
           (error->kind == ERROR_CONFLICT && !*error->field);
}

/* Returns false when it is worth trying again. */
static bool send_result(struct arena *arena, struct result_sender *sender,
                        const struct spooled_result *result, const struct cancel_token *stop)
{
    struct error error;
    bool taken = hub_client_post(arena, sender->hub, sender->connection, HUB_RESULT,
                                 result->message, stop, &error);
    bool refused = !taken && is_final(&error);
    if (!taken && (refused || !sender->pause_ns) && !cancel_requested(stop))
        log_warning("the result of job %s %s: %s", result->attempt.id,
                    refused ? "is refused" : "waits", error.detail);
    if (refused && error.kind != ERROR_CONFLICT && result->has_runs)
        spool_set_aside(sender->spool, result->attempt, error.detail);
    else if (taken || refused)
        spool_remove(sender->spool, result->attempt);
    return taken || refused;
}

static int64_t send_progress(struct arena *arena, struct result_sender *sender,
                             const struct cancel_token *stop)
{
    int64_t early_ns = sender->next_progress_ns - clock_steady_ns();
    if (early_ns > 0)
        return early_ns;
    pthread_mutex_lock(&sender->lock);
    const char *body =
        sender->unsent ? message_format(arena, &progress_request_type, sender->unsent) : NULL;
    sender->unsent = NULL;
    pthread_mutex_unlock(&sender->lock);
    if (!body)
        return TICKER_WHEN_WOKEN;
    struct error ignored;
    hub_client_post(arena, sender->hub, sender->connection, HUB_PROGRESS, body, stop, &ignored);
    sender->next_progress_ns = clock_steady_ns() + PROGRESS_INTERVAL;
    return PROGRESS_INTERVAL;
}

static int64_t send_next(void *context, const struct cancel_token *stop)
{
    struct result_sender *sender = context;
    LOCAL_ARENA(arena);
    const struct spooled_result *result = spool_first(&arena, sender->spool);
    if (result)
        sender->pause_ns = send_result(&arena, sender, result, stop)
                               ? 0
                               : hub_client_longer_pause(sender->hub, sender->pause_ns);
    int64_t pause_ns = result ? sender->pause_ns : send_progress(&arena, sender, stop);
    return pause_ns;
}

struct result_sender *result_sender_create(struct hub_client *hub, struct spool *spool,
                                           struct error *error)
{
    struct result_sender *sender = xcalloc(1, sizeof *sender);
    sender->hub = hub;
    sender->spool = spool;
    sender->connection = hub_client_connect(hub);
    pthread_mutex_init(&sender->lock, NULL);
    if (ticker_start(&sender->ticker, send_next, sender, error) == 0)
        return sender;
    result_sender_destroy(sender);
    return NULL;
}

void result_sender_destroy(struct result_sender *sender)
{
    if (!sender)
        return;
    ticker_fini(&sender->ticker);
    http_client_destroy(sender->connection);
    arena_fini(&sender->arena);
    free(sender);
}

/* The reports move to a new arena each time, so that those which are replaced take no memory. */
void result_sender_report(struct result_sender *sender, struct progress_report report)
{
    struct arena arena = {0};
    struct progress_request latest = {0};
    LIST_ADD(&arena, &latest.jobs, report);
    pthread_mutex_lock(&sender->lock);
    bool first = !sender->unsent;
    if (!first)
        FOR_EACH (earlier, sender->unsent->jobs)
            if (!string_is(earlier->attempt.id, report.attempt.id))
                LIST_ADD(&arena, &latest.jobs, *earlier);
    sender->unsent = record_copy(&arena, &progress_request_type, &latest);
    arena_fini(&sender->arena);
    sender->arena = arena;
    pthread_mutex_unlock(&sender->lock);
    if (first)
        result_sender_wake(sender);
}

void result_sender_wake(struct result_sender *sender)
{
    ticker_wake(&sender->ticker);
}
