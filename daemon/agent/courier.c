#include "agent/courier.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/ticker.h"

#include <stdlib.h>

/* Sending runs beside the next sample. */
#define PROGRESS_INTERVAL SECOND

struct courier {
    struct uplink *uplink;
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

static bool deliver(struct courier *courier, json_t *result, const struct halt *stop)
{
    struct error error;
    json_t *answer =
        uplink_post(courier->uplink, courier->client, "result", json_incref(result), stop, &error);
    bool settled = answer || is_final(&error);
    if (!answer && (settled || !courier->pause_ns) && !halt_requested(stop))
        log_warning("the result of job %s %s: %s", json_get_text(result, "id"),
                    settled ? "is refused" : "waits", error.detail);
    if (settled && !answer && error.kind != ERROR_CONFLICT && json_object_get(result, "runs"))
        spool_set_aside(courier->spool, result, error.detail);
    else if (settled)
        spool_remove(courier->spool, result);
    json_decref(answer);
    return settled;
}

static int64_t send_progress(struct courier *courier, const struct halt *stop)
{
    int64_t early_ns = courier->next_progress_ns - clock_steady_ns();
    if (early_ns > 0)
        return early_ns;
    json_t *list = json_array();
    pthread_mutex_lock(&courier->lock);
    const char *id;
    json_t *report;
    json_object_foreach (courier->reports, id, report)
        json_array_append(list, report);
    json_object_clear(courier->reports);
    pthread_mutex_unlock(&courier->lock);
    if (!json_array_size(list)) {
        json_decref(list);
        return TICKER_WHEN_WOKEN;
    }
    struct error ignored;
    json_decref(uplink_post(courier->uplink, courier->client, "progress",
                            json_pack("{s:o}", "jobs", list), stop, &ignored));
    courier->next_progress_ns = clock_steady_ns() + PROGRESS_INTERVAL;
    return PROGRESS_INTERVAL;
}

static int64_t carry(void *context, const struct halt *stop)
{
    struct courier *courier = context;
    json_t *result = spool_dup_first(courier->spool);
    if (!result)
        return send_progress(courier, stop);
    courier->pause_ns = deliver(courier, result, stop)
                            ? 0
                            : uplink_longer_pause(courier->uplink, courier->pause_ns);
    json_decref(result);
    return courier->pause_ns;
}

struct courier *courier_create(struct uplink *uplink, struct spool *spool, struct error *error)
{
    struct courier *courier = xcalloc(1, sizeof *courier);
    courier->uplink = uplink;
    courier->spool = spool;
    courier->client = uplink_connect(uplink);
    courier->reports = json_object();
    pthread_mutex_init(&courier->lock, NULL);
    if (ticker_start(&courier->ticker, carry, courier, error) == 0)
        return courier;
    courier_destroy(courier);
    return NULL;
}

void courier_destroy(struct courier *courier)
{
    if (!courier)
        return;
    ticker_fini(&courier->ticker);
    http_client_destroy(courier->client);
    json_decref(courier->reports);
    free(courier);
}

void courier_report(struct courier *courier, const json_t *claim, json_t *progress)
{
    json_t *report = json_pack("{s:o}", "progress", progress);
    json_copy_member(report, claim, "id");
    json_copy_member(report, claim, "attempt");
    pthread_mutex_lock(&courier->lock);
    bool first = !json_object_size(courier->reports);
    json_object_set_new(courier->reports, json_get_text(claim, "id"), report);
    pthread_mutex_unlock(&courier->lock);
    if (first)
        courier_wake(courier);
}

void courier_wake(struct courier *courier)
{
    ticker_wake(&courier->ticker);
}
