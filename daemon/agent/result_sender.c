#include "agent/result_sender.h"

#include "base/clock.h"
#include "base/log.h"
#include "os/ticker.h"

#include <stdlib.h>

/* Sending runs beside the next sample. */
#define PROGRESS_INTERVAL SECOND

struct result_sender {
    struct hub_client *hub_client;
    struct spool *spool;
    struct http_client *client;
    struct ticker ticker;
    int64_t pause_ns;
    int64_t next_progress_ns;
    pthread_mutex_t lock;
    json_t *reports; /* by job */
};

/* Anything else, a refused token too, may be mended while the result waits. */
static bool is_final(const struct error *error)
{
    return error->kind == ERROR_TOO_LARGE || string_is(error->field, "runs") ||
           (error->kind == ERROR_CONFLICT && !*error->field);
}

static bool deliver(struct result_sender *result_sender, json_t *result,
                    const struct cancel_token *stop)
{
    struct error error;
    json_t *answer = hub_client_post(result_sender->hub_client, result_sender->client, "result",
                                     json_incref(result), stop, &error);
    bool settled = answer || is_final(&error);
    if (!answer && (settled || !result_sender->pause_ns) && !cancel_requested(stop))
        log_warning("the result of job %s %s: %s", json_get_text(result, "id"),
                    settled ? "is refused" : "waits", error.detail);
    if (settled && !answer && error.kind != ERROR_CONFLICT && json_object_get(result, "runs"))
        spool_set_aside(result_sender->spool, result, error.detail);
    else if (settled)
        spool_remove(result_sender->spool, result);
    json_decref(answer);
    return settled;
}

static int64_t send_progress(struct result_sender *result_sender, const struct cancel_token *stop)
{
    int64_t early_ns = result_sender->next_progress_ns - clock_steady_ns();
    if (early_ns > 0)
        return early_ns;
    json_t *list = json_array();
    pthread_mutex_lock(&result_sender->lock);
    const char *id;
    json_t *report;
    json_object_foreach (result_sender->reports, id, report)
        json_array_append(list, report);
    json_object_clear(result_sender->reports);
    pthread_mutex_unlock(&result_sender->lock);
    if (!json_array_size(list)) {
        json_decref(list);
        return TICKER_WHEN_WOKEN;
    }
    struct error ignored;
    json_decref(hub_client_post(result_sender->hub_client, result_sender->client, "progress",
                                json_pack("{s:o}", "jobs", list), stop, &ignored));
    result_sender->next_progress_ns = clock_steady_ns() + PROGRESS_INTERVAL;
    return PROGRESS_INTERVAL;
}

static int64_t carry(void *context, const struct cancel_token *stop)
{
    struct result_sender *result_sender = context;
    json_t *result = spool_dup_first(result_sender->spool);
    if (!result)
        return send_progress(result_sender, stop);
    result_sender->pause_ns =
        deliver(result_sender, result, stop)
            ? 0
            : hub_client_longer_pause(result_sender->hub_client, result_sender->pause_ns);
    json_decref(result);
    return result_sender->pause_ns;
}

struct result_sender *result_sender_create(struct hub_client *hub_client, struct spool *spool,
                                           struct error *error)
{
    struct result_sender *result_sender = xcalloc(1, sizeof *result_sender);
    result_sender->hub_client = hub_client;
    result_sender->spool = spool;
    result_sender->client = hub_client_connect(hub_client);
    result_sender->reports = json_object();
    pthread_mutex_init(&result_sender->lock, NULL);
    if (ticker_start(&result_sender->ticker, carry, result_sender, error) == 0)
        return result_sender;
    result_sender_destroy(result_sender);
    return NULL;
}

void result_sender_destroy(struct result_sender *result_sender)
{
    if (!result_sender)
        return;
    ticker_fini(&result_sender->ticker);
    http_client_destroy(result_sender->client);
    json_decref(result_sender->reports);
    free(result_sender);
}

void result_sender_report(struct result_sender *result_sender, const json_t *claim,
                          json_t *progress)
{
    json_t *report = json_pack("{s:o}", "progress", progress);
    json_copy_member(report, claim, "id");
    json_copy_member(report, claim, "attempt");
    pthread_mutex_lock(&result_sender->lock);
    bool first = !json_object_size(result_sender->reports);
    json_object_set_new(result_sender->reports, json_get_text(claim, "id"), report);
    pthread_mutex_unlock(&result_sender->lock);
    if (first)
        result_sender_wake(result_sender);
}

void result_sender_wake(struct result_sender *result_sender)
{
    ticker_wake(&result_sender->ticker);
}
