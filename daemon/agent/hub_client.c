#include "agent/hub_client.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "protocol/tokens.h"

#include <stdlib.h>

#define ASSUMED_LEASE (30 * SECOND)
#define FIRST_PAUSE (50 * MILLISECOND)
#define LONGEST_PAUSE (5 * SECOND)
/* For the hub to store a large result. */
#define RESULT_PATIENCE (2 * MINUTE)

static const struct {
    const char *name;
    const struct record_type *answer;
} routes[] = {
    [HUB_JOIN] = {"join", &join_answer_type},        [HUB_POLL] = {"poll", &poll_answer_type},
    [HUB_PROGRESS] = {"progress", &hub_answer_type}, [HUB_RESULT] = {"result", &hub_answer_type},
    [HUB_LEAVE] = {"leave", &hub_answer_type},
};

const char *agent_token_load(struct arena *arena, const char *path, struct error *error)
{
    struct tokens tokens;
    if (tokens_load(arena, path, &tokens, error))
        return NULL;
    FOR_EACH (token, tokens)
        if (token->role == ROLE_AGENT)
            return token->text;
    error_set(error, ERROR_INVALID, "%s has no line: agent TOKEN", path);
    return NULL;
}

int hub_client_init(struct hub_client *hub, struct hub_address address, struct error *error)
{
    *hub = (struct hub_client){address, secret_generate(), .lease_ns = ASSUMED_LEASE};
    pthread_mutex_init(&hub->lock, NULL);
    return hub_client_reload(hub, error);
}

void hub_client_fini(struct hub_client *hub)
{
    free(hub->token);
}

int hub_client_reload(struct hub_client *hub, struct error *error)
{
    if (!hub->address.token_file)
        return 0;
    LOCAL_ARENA(arena);
    const char *token = agent_token_load(&arena, hub->address.token_file, error);
    if (token) {
        pthread_mutex_lock(&hub->lock);
        free(hub->token);
        hub->token = xstrdup(token);
        pthread_mutex_unlock(&hub->lock);
    }
    return token ? 0 : -1;
}

struct http_client *hub_client_connect(const struct hub_client *hub)
{
    return http_client_create(hub->address.ca_file, true);
}

static struct strings headers_of(struct arena *arena, struct hub_client *hub)
{
    struct strings headers = {0};
    LIST_ADD(arena, &headers, AGENT_PROTOCOL_HEADER ": " AGENT_PROTOCOL);
    LIST_ADD(arena, &headers, arena_printf(arena, AGENT_SESSION_HEADER ": %s", hub->session.text));
    pthread_mutex_lock(&hub->lock);
    if (hub->token)
        LIST_ADD(arena, &headers, arena_printf(arena, "authorization: Bearer %s", hub->token));
    pthread_mutex_unlock(&hub->lock);
    return headers;
}

void *hub_client_post(struct arena *arena, struct hub_client *hub, struct http_client *connection,
                      enum hub_route route, const char *body, const struct cancel_token *cancel,
                      struct error *error)
{
    struct http_post post = {
        .url = arena_printf(arena, "%s/api/v1/agent/%s", hub->address.url, routes[route].name),
        .headers = headers_of(arena, hub),
        .body = body,
        /* A poll is held for a third of the lease. Giving up at half leaves time for another. */
        .patience_ns =
            route == HUB_RESULT ? smaller(4 * hub->lease_ns, RESULT_PATIENCE) : hub->lease_ns / 2,
        .cancel = cancel,
    };
    struct http_answer reply;
    error->kind = ERROR_NONE;
    int failed = http_client_post(arena, connection, &post, &reply, error);
    struct hub_answer *answer = record_create(arena, routes[route].answer);
    bool from_hub = message_parse(arena, routes[route].answer, answer, reply.body);
    /* A proxy's own page says nothing about what the hub thinks. */
    if (reply.status && !from_hub && error->kind != ERROR_TOO_LARGE)
        failed = error_set(error, reply.status >= 500 ? ERROR_BUSY : ERROR_NOT_FOUND,
                           "what answered, with HTTP status %ld, is not benchd", reply.status);
    if (reply.hung_up && string_starts_with(post.url, "http:"))
        error_set(error, error->kind, "%s; does it want https://?", error->detail);
    if (!failed && answer->lease_ms > 0)
        hub->lease_ns = smaller(answer->lease_ms, DAY / MILLISECOND) * MILLISECOND;
    return failed ? NULL : answer;
}

int64_t hub_client_longer_pause(const struct hub_client *hub, int64_t pause_ns)
{
    return smaller(larger(FIRST_PAUSE, 2 * pause_ns), smaller(hub->lease_ns / 6, LONGEST_PAUSE));
}
