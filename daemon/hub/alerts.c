#include "hub/alerts.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/secret.h"
#include "formats/formats.h"
#include "hub/changes.h"
#include "protocol/http_client.h"
#include "store/tables.h"

#include <stdlib.h>

enum { ALERTS_KEPT = 10000 };

const char *alerts_raise(struct db *db, struct alert alert)
{
    return alerts_insert(db, &alert, ALERTS_KEPT);
}

void alerts_review_job(struct db *db, const char *job_id)
{
    struct alert_subject *job = alerts_find_subject(db, job_id);
    struct alert_failures failures = alerts_find_failures(db, job_id);
    if (failures.count)
        alerts_raise(
            db, (struct alert){.kind = ALERT_JOB_FAILED, .subject = job, .failures = failures});
    changes_raise_alert(db, job_id, clock_unix_ms());
    struct alert lapsed = {.kind = ALERT_CASES_LAPSED, .subject = job};
    if (job && job->schedule_id)
        lapsed.cases = alerts_find_lapsed_cases(db, job_id);
    if (lapsed.cases.count)
        alerts_raise(db, lapsed);
}

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE (10 * MINUTE)
#define GIVE_UP_AFTER DAY
#define TIMEOUT (20 * SECOND)

struct webhook {
    const struct lab *lab;
    const char *url;
    const char *host; /* the rest of the address is a secret, so the log shows only this */
    struct secret digest;
    struct http_client *client;
    struct ticker ticker;
    int64_t pause_ns;
    int64_t resume_ns;
};

struct notifier {
    struct arena arena;
    DEFINE_LIST(webhooks, struct webhook) webhooks;
};

#define RECORD struct message
struct message {
    const char *text;
    struct alert alert;
};
PRIVATE_RECORD_TYPE(message_type, "WebhookMessage", "What a webhook is sent.") = {
    FIELD(text, VERBATIM), NESTED(alert, FIELD_RECORD, alert_type, 0), {0}};

static int send_alert(struct arena *arena, const struct webhook *webhook, const struct alert *alert,
                      const struct cancel_token *stop, struct error *error)
{
    struct text text = {0};
    alert_chat_text(&text, alert, webhook->lab->url);
    struct message message = {arena_take_text(arena, &text), *alert};
    text_add_record(&text, &message_type, &message, IN_REPLY);
    struct http_post post = {.url = webhook->url, .patience_ns = TIMEOUT, .cancel = stop};
    post.body = arena_take_text(arena, &text);
    struct http_answer answer;
    if (http_client_post(arena, webhook->client, &post, &answer, error) == 0)
        return 0;
    /* A message that the receiver will never take must not hold up those behind it. */
    bool hopeless =
        answer.status / 100 == 3 || (answer.status / 100 == 4 && error->kind != ERROR_BUSY);
    if (!hopeless && clock_unix_ms() - alert->time <= GIVE_UP_AFTER / MILLISECOND)
        return -1;
    log_warning("the webhook at %s is not getting alert %s: %s", webhook->host, alert->id,
                error->detail);
    return 0;
}

static int64_t deliver(void *context, const struct cancel_token *stop)
{
    struct webhook *webhook = context;
    int64_t paused_ns = webhook->resume_ns - clock_steady_ns();
    if (paused_ns > 0)
        return paused_ns;
    struct error error;
    LOCAL_ARENA(arena);
    int64_t seq;
    struct db *db = store_read(webhook->lab->store, &arena);
    struct alert *alert = alerts_next_for(db, webhook->digest.text, &seq);
    int failed =
        store_end(db, &error) || (alert && send_alert(&arena, webhook, alert, stop, &error));
    if (alert && !failed) {
        db = store_write(webhook->lab->store, &arena);
        alerts_mark_sent(db, webhook->digest.text, seq);
        failed = store_end(db, &error);
    }
    if (!failed) {
        webhook->pause_ns = 0;
        return alert ? 0 : TICKER_WHEN_WOKEN;
    }
    if (!webhook->pause_ns && !cancel_requested(stop))
        log_warning("the webhook at %s failed, and will be tried again: %s", webhook->host,
                    error.detail);
    webhook->pause_ns = clamp(2 * webhook->pause_ns, FIRST_PAUSE, LONGEST_PAUSE);
    webhook->resume_ns = clock_steady_ns() + webhook->pause_ns;
    return webhook->pause_ns;
}

struct notifier *notifier_create(const struct lab *lab, struct strings urls, struct error *error)
{
    struct notifier *notifier = xcalloc(1, sizeof *notifier);
    struct arena *arena = &notifier->arena;
    struct strings digests = {0};
    FOR_EACH (url, urls) {
        LIST_ADD(arena, &notifier->webhooks,
                 {lab, *url, http_url_host(arena, *url), secret_digest(*url),
                  .client = http_client_create(NULL, false)});
        LIST_ADD(arena, &digests, arena_strdup(arena, secret_digest(*url).text));
    }
    struct db *db = store_write(lab->store, arena);
    alerts_set_webhooks(db, digests);
    bool failed = store_end(db, error);
    FOR_EACH (webhook, notifier->webhooks)
        failed = failed || ticker_start(&webhook->ticker, deliver, webhook, error);
    if (!failed)
        return notifier;
    notifier_destroy(notifier);
    return NULL;
}

void notifier_wake(struct notifier *notifier)
{
    for (size_t i = 0; notifier && i < notifier->webhooks.count; i++)
        ticker_wake(&notifier->webhooks.items[i].ticker);
}

void notifier_destroy(struct notifier *notifier)
{
    if (!notifier)
        return;
    FOR_EACH (webhook, notifier->webhooks) {
        ticker_fini(&webhook->ticker);
        http_client_destroy(webhook->client);
    }
    arena_fini(&notifier->arena);
    free(notifier);
}
