#include "hub/webhooks.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "formats/formats.h"
#include "os/secret.h"
#include "protocol/http_client.h"
#include "store/tables.h"

#include <stdlib.h>

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE (10 * MINUTE)
#define GIVE_UP_AFTER DAY
#define TIMEOUT (20 * SECOND)

struct webhook {
    struct arena arena;
    const struct lab *lab;
    const char *url;
    const char *host; /* the rest of the address is a secret, so the log shows only this */
    struct secret digest;
    struct http_client *client;
    struct ticker ticker;
    int64_t pause_ns;
    int64_t resume_ns;
};
DEFINE_LIST(webhooks, struct webhook *);

struct notifier {
    const struct lab *lab;
    pthread_mutex_t lock; /* for replacing the list while other threads wake its members */
    struct arena arena;   /* holds the list */
    struct webhooks webhooks;
};

static int send_alert(struct arena *arena, struct webhook *webhook, const struct alert *alert,
                      const struct cancel_token *stop, struct error *error)
{
    struct http_post post = {.url = webhook->url, .patience_ns = TIMEOUT, .cancel = stop};
    post.body = alert_webhook_body(arena, alert, webhook->lab->url);
    struct http_answer answer;
    if (http_client_post(arena, webhook->client, &post, &answer, error) == 0)
        return 0;
    /* A message that the receiver will never take must not hold up those behind it. */
    bool hopeless =
        answer.status / 100 == 3 || (answer.status / 100 == 4 && error->kind != ERROR_BUSY);
    int64_t left_ms = GIVE_UP_AFTER / MILLISECOND - larger(0, clock_unix_ms() - alert->time);
    /* The wait that the receiver asks for also holds for the alert after one that is dropped. */
    int64_t wait_ns = hopeless ? 0 : answer.retry_after_ns;
    webhook->resume_ns =
        clock_steady_ns() + (left_ms < 0 ? wait_ns : smaller(wait_ns, left_ms * MILLISECOND));
    if (!hopeless && left_ms >= 0)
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
    webhook->resume_ns = larger(webhook->resume_ns, clock_steady_ns() + webhook->pause_ns);
    return webhook->pause_ns;
}

static struct webhook *webhook_create(const struct lab *lab, const char *url)
{
    struct webhook *webhook = xcalloc(1, sizeof *webhook);
    webhook->lab = lab;
    webhook->url = arena_strdup(&webhook->arena, url);
    webhook->host = http_url_host(&webhook->arena, url);
    webhook->digest = secret_digest(url);
    webhook->client = http_client_create(NULL, false);
    return webhook;
}

static struct webhook *find_webhook(struct webhooks webhooks, const char *url)
{
    FOR_EACH (webhook, webhooks)
        if (string_is((*webhook)->url, url))
            return *webhook;
    return NULL;
}

static void destroy_all_but(struct webhooks webhooks, struct webhooks kept)
{
    FOR_EACH (item, webhooks) {
        struct webhook *webhook = *item;
        if (find_webhook(kept, webhook->url))
            continue;
        ticker_fini(&webhook->ticker);
        http_client_destroy(webhook->client);
        arena_fini(&webhook->arena);
        free(webhook);
    }
}

struct notifier *notifier_create(const struct lab *lab)
{
    struct notifier *notifier = xcalloc(1, sizeof *notifier);
    notifier->lab = lab;
    pthread_mutex_init(&notifier->lock, NULL);
    return notifier;
}

static int store_webhooks(struct store *store, struct webhooks webhooks, struct error *error)
{
    LOCAL_ARENA(arena);
    struct strings digests = {0};
    FOR_EACH (webhook, webhooks)
        LIST_ADD(&arena, &digests, (*webhook)->digest.text);
    struct db *db = store_write(store, &arena);
    alerts_set_webhooks(db, digests);
    return store_end(db, error);
}

int notifier_set_urls(struct notifier *notifier, struct strings urls, struct error *error)
{
    struct arena arena = {0};
    struct webhooks former = notifier->webhooks;
    struct webhooks wanted = {0};
    bool failed = false;
    FOR_EACH (url, urls) {
        struct webhook *webhook = find_webhook(former, *url);
        if (!webhook) {
            webhook = webhook_create(notifier->lab, *url);
            /* It finds nothing to send until the store knows it. */
            failed = failed || ticker_start(&webhook->ticker, deliver, webhook, error);
        }
        LIST_ADD(&arena, &wanted, webhook);
    }
    if (failed || store_webhooks(notifier->lab->store, wanted, error)) {
        destroy_all_but(wanted, former);
        arena_fini(&arena);
        return -1;
    }
    pthread_mutex_lock(&notifier->lock);
    notifier->webhooks = wanted;
    pthread_mutex_unlock(&notifier->lock);
    notifier_wake(notifier);
    destroy_all_but(former, wanted);
    arena_fini(&notifier->arena);
    notifier->arena = arena;
    return 0;
}

void notifier_wake(struct notifier *notifier)
{
    if (!notifier)
        return;
    pthread_mutex_lock(&notifier->lock);
    FOR_EACH (webhook, notifier->webhooks)
        ticker_wake(&(*webhook)->ticker);
    pthread_mutex_unlock(&notifier->lock);
}

void notifier_destroy(struct notifier *notifier)
{
    if (!notifier)
        return;
    destroy_all_but(notifier->webhooks, (struct webhooks){0});
    arena_fini(&notifier->arena);
    pthread_mutex_destroy(&notifier->lock);
    free(notifier);
}
