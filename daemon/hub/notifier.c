#include "hub/notifier.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/secret.h"
#include "formats/alert_text.h"
#include "protocol/http_client.h"
#include "store/alerts.h"

#include <stdlib.h>

#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE (10 * MINUTE)
#define GIVE_UP_AFTER DAY
#define PATIENCE (20 * SECOND)

struct webhook {
    const struct lab *lab;
    const char *url;
    char *host; /* all of the address that the log may show */
    struct secret digest;
    struct http_client *client;
    struct ticker ticker;
    int64_t pause_ns;
    int64_t resume_ns;
};

struct notifier {
    size_t count;
    struct webhook webhooks[];
};

static int send_alert(const struct webhook *webhook, const json_t *alert,
                      const struct cancel_token *stop, struct error *error)
{
    struct text text = {0};
    alert_chat_text(&text, alert, webhook->lab->url);
    json_t *body = json_pack("{s:s, s:o}", "text", text_get(&text), "alert", json_deep_copy(alert));
    json_object_del(json_object_get(body, "alert"), "position");
    json_object_del(json_object_get(body, "alert"), "age_ms");
    struct http_answer answer;
    int result = http_client_post(webhook->client,
                                  &(struct http_post){webhook->url, NULL, body, PATIENCE, stop},
                                  &answer, error);
    json_decref(answer.body);
    json_decref(body);
    text_fini(&text);
    /* A message that the receiver will never take must not hold up those behind it. */
    bool hopeless =
        answer.status / 100 == 3 || (answer.status / 100 == 4 && error->kind != ERROR_BUSY);
    if (!result || !(hopeless || json_get_integer(alert, "age_ms") > GIVE_UP_AFTER / MILLISECOND))
        return result;
    log_warning("the webhook at %s is not getting alert %s: %s", webhook->host,
                json_get_text(alert, "id"), error->detail);
    return 0;
}

static int64_t deliver(void *context, const struct cancel_token *stop)
{
    struct webhook *webhook = context;
    int64_t paused_ns = webhook->resume_ns - clock_steady_ns();
    if (paused_ns > 0)
        return paused_ns;
    struct error error;
    struct db *db = store_read(webhook->lab->store);
    json_t *alert = alerts_next_for(db, webhook->digest.text);
    int failed = store_end(db, &error) || (alert && send_alert(webhook, alert, stop, &error));
    bool sent = alert && !failed;
    if (sent) {
        db = store_write(webhook->lab->store);
        alerts_mark_sent(db, webhook->digest.text, alert);
        failed = store_end(db, &error);
    }
    json_decref(alert);
    if (!failed) {
        webhook->pause_ns = 0;
        return sent ? 0 : TICKER_WHEN_WOKEN;
    }
    if (!webhook->pause_ns && !cancel_requested(stop))
        log_warning("the webhook at %s failed, and will be tried again: %s", webhook->host,
                    error.detail);
    webhook->pause_ns = smaller(larger(FIRST_PAUSE, 2 * webhook->pause_ns), LONGEST_PAUSE);
    webhook->resume_ns = clock_steady_ns() + webhook->pause_ns;
    return webhook->pause_ns;
}

struct notifier *notifier_create(const struct lab *lab, const json_t *urls, struct error *error)
{
    struct notifier *notifier =
        xcalloc(1, sizeof *notifier + json_array_size(urls) * sizeof *notifier->webhooks);
    json_t *digests = json_array();
    FOR_EACH_ITEM (url, i, urls) {
        struct webhook *webhook = &notifier->webhooks[notifier->count++];
        webhook->lab = lab;
        webhook->url = json_string_value(url);
        webhook->host = http_url_dup_host(webhook->url);
        webhook->digest = secret_digest(webhook->url);
        webhook->client = http_client_create(NULL, false);
        json_array_append_new(digests, json_string(webhook->digest.text));
    }
    struct db *db = store_write(lab->store);
    alerts_set_webhooks(db, digests);
    json_decref(digests);
    int failed = store_end(db, error);
    for (size_t i = 0; i < notifier->count && !failed; i++)
        failed =
            ticker_start(&notifier->webhooks[i].ticker, deliver, &notifier->webhooks[i], error);
    if (!failed)
        return notifier;
    notifier_destroy(notifier);
    return NULL;
}

void notifier_wake(struct notifier *notifier)
{
    for (size_t i = 0; notifier && i < notifier->count; i++)
        ticker_wake(&notifier->webhooks[i].ticker);
}

void notifier_destroy(struct notifier *notifier)
{
    for (size_t i = 0; notifier && i < notifier->count; i++) {
        ticker_fini(&notifier->webhooks[i].ticker);
        http_client_destroy(notifier->webhooks[i].client);
        free(notifier->webhooks[i].host);
    }
    free(notifier);
}
