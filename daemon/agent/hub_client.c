#include "agent/hub_client.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "protocol/agent_protocol.h"
#include "protocol/tokens.h"

#include <stdlib.h>
#include <string.h>

#define ASSUMED_LEASE (30 * SECOND)
#define FIRST_PAUSE (50 * MILLISECOND)
#define LONGEST_PAUSE (5 * SECOND)
/* For the hub to store a large result. */
#define RESULT_PATIENCE (2 * MINUTE)

int hub_client_init(struct hub_client *hub_client, const json_t *options, struct error *error)
{
    hub_client->url = json_get_text(options, "join");
    hub_client->ca_file = json_get_text(options, "ca-file");
    hub_client->token_file = json_get_text(options, "token-file");
    hub_client->session = secret_generate();
    hub_client->lease_ns = ASSUMED_LEASE;
    pthread_mutex_init(&hub_client->lock, NULL);
    return hub_client_reload(hub_client, error);
}

void hub_client_fini(struct hub_client *hub_client)
{
    json_decref(hub_client->headers);
}

static int add_token(json_t *headers, const char *path, struct error *error)
{
    struct tokens *tokens = tokens_load(path, error);
    const char *token = tokens ? tokens_first_with(tokens, ROLE_AGENT) : NULL;
    if (token)
        json_object_set_new(headers, "authorization", json_sprintf("Bearer %s", token));
    else if (tokens)
        error_set(error, ERROR_INVALID, "%s has no line: agent TOKEN", path);
    tokens_destroy(tokens);
    return token ? 0 : -1;
}

int hub_client_reload(struct hub_client *hub_client, struct error *error)
{
    json_t *headers = json_pack("{s:s, s:s}", AGENT_PROTOCOL_HEADER, AGENT_PROTOCOL,
                                AGENT_SESSION_HEADER, hub_client->session.text);
    if (hub_client->token_file && add_token(headers, hub_client->token_file, error)) {
        json_decref(headers);
        return -1;
    }
    pthread_mutex_lock(&hub_client->lock);
    json_decref(hub_client->headers);
    hub_client->headers = headers;
    pthread_mutex_unlock(&hub_client->lock);
    return 0;
}

struct http_client *hub_client_connect(const struct hub_client *hub_client)
{
    return http_client_create(hub_client->ca_file, true);
}

json_t *hub_client_post(struct hub_client *hub_client, struct http_client *client,
                        const char *route, json_t *body, const struct cancel_token *cancel,
                        struct error *error)
{
    pthread_mutex_lock(&hub_client->lock);
    json_t *headers = json_incref(hub_client->headers);
    pthread_mutex_unlock(&hub_client->lock);
    /* A poll is held for a third of the lease. Giving up at half leaves time for another. */
    int64_t patience = hub_client->lease_ns / 2;
    if (string_is(route, "result"))
        patience = smaller(4 * hub_client->lease_ns, RESULT_PATIENCE);
    char *url = xasprintf("%s/api/v1/agent/%s", hub_client->url, route);
    struct http_answer answer;
    error->kind = ERROR_NONE;
    int failed = http_client_post(client, &(struct http_post){url, headers, body, patience, cancel},
                                  &answer, error);
    /* A proxy's page of its own says nothing of what the hub thinks. */
    if (answer.status && !json_is_object(answer.body) && error->kind != ERROR_TOO_LARGE)
        failed = error_set(error, answer.status >= 500 ? ERROR_BUSY : ERROR_NOT_FOUND,
                           "what answered, with HTTP status %ld, is not benchd", answer.status);
    if (failed && strstr(error->detail, "returned nothing") && string_starts_with(url, "http:"))
        error_set(error, error->kind, "%s; does it want https://?", error->detail);
    free(url);
    json_decref(headers);
    json_decref(body);
    if (failed) {
        json_decref(answer.body);
        return NULL;
    }
    int64_t lease_ms = json_get_integer(answer.body, "lease_ms");
    if (lease_ms > 0)
        hub_client->lease_ns = smaller(lease_ms, DAY / MILLISECOND) * MILLISECOND;
    return answer.body;
}

int64_t hub_client_longer_pause(const struct hub_client *hub_client, int64_t pause_ns)
{
    return smaller(larger(FIRST_PAUSE, 2 * pause_ns),
                   smaller(hub_client->lease_ns / 6, LONGEST_PAUSE));
}
