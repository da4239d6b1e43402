#include "agent/hub_client.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <fcntl.h>
#include <stdio.h>

#define ASSUMED_LEASE (30 * SECOND)
#define FIRST_PAUSE (50 * MILLISECOND)
#define LONGEST_PAUSE (5 * SECOND)
/* For the hub to store a large result. */
#define RESULT_PATIENCE (2 * MINUTE)
/* For the hub to pack a large commit, or to come back. */
#define SOURCE_PATIENCE (10 * MINUTE)
/* Not more often, because sending runs beside the next sample. */
#define PROGRESS_INTERVAL SECOND

enum { CLOCK_READINGS = 3 };

static const struct {
    const char *name;
    const struct record_type *request; /* NULL when it is text already */
    const struct record_type *answer;
} routes[] = {
    [HUB_JOIN] = {"join", &join_request_type, &join_answer_type},
    [HUB_POLL] = {"poll", &holding_request_type, &poll_answer_type},
    [HUB_PROGRESS] = {"progress", NULL, &hub_answer_type},
    [HUB_RESULT] = {"result", NULL, &hub_answer_type},
    [HUB_LEAVE] = {"leave", &holding_request_type, &hub_answer_type},
    [HUB_MEET] = {"meet", &arrival_type, &meet_answer_type},
    [HUB_SOURCE] = {"source", &source_request_type, NULL},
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

int hub_client_reload(struct hub_client *hub, struct error *error)
{
    if (!hub->address.token_file)
        return 0;
    LOCAL_ARENA(arena);
    const char *token = agent_token_load(&arena, hub->address.token_file, error);
    if (!token)
        return -1;
    pthread_mutex_lock(&hub->lock);
    snprintf(hub->token, sizeof hub->token, "%s", token);
    pthread_mutex_unlock(&hub->lock);
    return 0;
}

static struct http_post post_for(struct arena *arena, struct hub_client *hub, enum hub_route route,
                                 const void *request, const struct cancel_token *cancel)
{
    struct http_post post = {
        .url = arena_printf(arena, "%s/api/v1/agent/%s", hub->address.url, routes[route].name),
        .body =
            routes[route].request ? message_format(arena, routes[route].request, request) : request,
        /* A poll is held for a third of the lease. Giving up at half leaves time for another. */
        .patience_ns =
            route == HUB_RESULT ? smaller(4 * hub->lease_ns, RESULT_PATIENCE) : hub->lease_ns / 2,
        .cancel = cancel,
        .answer_type = routes[route].answer,
    };
    LIST_ADD(arena, &post.headers, AGENT_PROTOCOL_HEADER ": " AGENT_PROTOCOL);
    LIST_ADD(arena, &post.headers,
             arena_printf(arena, AGENT_SESSION_HEADER ": %s", hub->session.text));
    pthread_mutex_lock(&hub->lock);
    if (*hub->token)
        LIST_ADD(arena, &post.headers, arena_printf(arena, "authorization: Bearer %s", hub->token));
    pthread_mutex_unlock(&hub->lock);
    return post;
}

static void *post_on(struct arena *arena, struct hub_client *hub, struct http_client *connection,
                     enum hub_route route, const void *request, const struct cancel_token *cancel,
                     struct error *error)
{
    struct http_post post = post_for(arena, hub, route, request, cancel);
    struct http_answer reply;
    error->kind = ERROR_NONE;
    int failed = http_client_post(arena, connection, &post, &reply, error);
    struct hub_answer *answer = reply.record;
    /* A proxy's own page says nothing about what the hub thinks. */
    if (reply.status && !answer && error->kind != ERROR_TOO_LARGE)
        failed = error_set(error, reply.status >= 500 ? ERROR_BUSY : ERROR_NOT_FOUND,
                           "what answered, with HTTP status %ld, is not benchd", reply.status);
    if (reply.hung_up && string_starts_with(post.url, "http:"))
        error_set(error, error->kind, "%s; does it want https://?", error->detail);
    if (!failed && answer && answer->lease_ms > 0)
        hub->lease_ns = smaller(answer->lease_ms, DAY / MILLISECOND) * MILLISECOND;
    return failed ? NULL : answer;
}

void *hub_client_post(struct arena *arena, struct hub_client *hub, enum hub_route route,
                      const void *request, const struct cancel_token *cancel, struct error *error)
{
    bool by_sender = route == HUB_PROGRESS || route == HUB_RESULT;
    return post_on(arena, hub, by_sender ? hub->sender_connection : hub->connection, route, request,
                   cancel, error);
}

/* The hub's steady clock as this machine sees it. The hub read its clock at some moment between a
 * request and its answer, so the quickest exchange says the most. No calendar is involved. */
struct hub_clock {
    int64_t ahead_ns;
    int64_t round_trip_ns;
};

/* Its round trip is INT64_MAX when the hub does not answer. */
static struct hub_clock read_hub_clock(struct hub_client *hub, struct http_client *connection,
                                       struct arrival arrival, const struct cancel_token *cancel)
{
    struct hub_clock best = {0, INT64_MAX};
    arrival.step = 0;
    for (int i = 0; i < CLOCK_READINGS; i++) {
        LOCAL_ARENA(arena);
        int64_t sent_ns = clock_steady_ns();
        const struct meet_answer *answer =
            post_on(&arena, hub, connection, HUB_MEET, &arrival, cancel, &(struct error){0});
        int64_t took_ns = clock_steady_ns() - sent_ns;
        if (answer && took_ns < best.round_trip_ns)
            best = (struct hub_clock){answer->now_ns - sent_ns - took_ns / 2, took_ns};
    }
    return best;
}

struct group_start hub_client_meet(struct arena *arena, struct hub_client *hub,
                                   struct arrival arrival, const struct cancel_token *cancel)
{
    struct http_client *connection = http_client_create(hub->address.ca_file, true);
    struct group_start start = {0};
    /* Each wait gets a new reading, since clocks drift apart and the hub may have been rebooted. */
    for (int64_t pause_ns = 0;
         !start.time_ns && !cancel_sleep(cancel, (int)(pause_ns / MILLISECOND));) {
        LOCAL_ARENA(scratch);
        struct hub_clock clock = read_hub_clock(hub, connection, arrival, cancel);
        arrival.round_trip_ns = clock.round_trip_ns;
        const struct meet_answer *answer = clock.round_trip_ns == INT64_MAX
                                               ? NULL
                                               : post_on(&scratch, hub, connection, HUB_MEET,
                                                         &arrival, cancel, &(struct error){0});
        pause_ns = answer ? 0 : hub_client_longer_pause(hub, pause_ns);
        if (answer && answer->start.time_ns)
            start = (struct group_start){
                answer->start.time_ns - clock.ahead_ns, clock.round_trip_ns / 2,
                arena_printable(arena, answer->start.absent), answer->start.ended};
    }
    http_client_destroy(connection);
    return start;
}

int hub_client_fetch(struct hub_client *hub, struct source_request request, const char *path,
                     const struct cancel_token *cancel, struct error *error)
{
    struct http_client *connection = http_client_create(hub->address.ca_file, true);
    int64_t until_ns = clock_steady_ns() + SOURCE_PATIENCE;
    int64_t pause_ns = 0;
    int failed;
    do {
        LOCAL_ARENA(arena);
        int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        struct http_post post = post_for(&arena, hub, HUB_SOURCE, &request, cancel);
        post.patience_ns = SOURCE_PATIENCE;
        post.download_fd = &fd;
        failed = fd < 0
                     ? error_from_errno(error, "cannot write %s", path)
                     : http_client_post(&arena, connection, &post, &(struct http_answer){0}, error);
        files_close(&fd);
        pause_ns = hub_client_longer_pause(hub, pause_ns);
    } while (failed && error->kind == ERROR_BUSY && clock_steady_ns() < until_ns &&
             !cancel_sleep(cancel, (int)(pause_ns / MILLISECOND)));
    http_client_destroy(connection);
    return failed;
}

int64_t hub_client_longer_pause(const struct hub_client *hub, int64_t pause_ns)
{
    return smaller(larger(FIRST_PAUSE, 2 * pause_ns), smaller(hub->lease_ns / 6, LONGEST_PAUSE));
}

/* Anything else, a refused token too, may be mended while the result waits. */
static bool is_final(const struct error *error)
{
    return error->kind == ERROR_TOO_LARGE || string_is(error->field, "runs") ||
           (error->kind == ERROR_CONFLICT && !*error->field);
}

/* Returns false when it is worth trying again. */
static bool send_result(struct arena *arena, struct hub_client *hub,
                        const struct spooled_result *result, const struct cancel_token *stop)
{
    struct error error;
    bool taken = hub_client_post(arena, hub, HUB_RESULT, result->message, stop, &error);
    bool refused = !taken && is_final(&error);
    if (!taken && (refused || !hub->pause_ns) && !cancel_requested(stop))
        log_warning("the result of job %s %s: %s", result->attempt.id,
                    refused ? "is refused" : "waits", error.detail);
    if (refused && error.kind != ERROR_CONFLICT && result->has_runs)
        spool_set_aside(&hub->spool, result->attempt, error.detail);
    else if (taken || refused)
        spool_remove(&hub->spool, result->attempt);
    return taken || refused;
}

static int64_t send_progress(struct arena *arena, struct hub_client *hub,
                             const struct cancel_token *stop)
{
    int64_t early_ns = hub->next_progress_ns - clock_steady_ns();
    if (early_ns > 0)
        return early_ns;
    pthread_mutex_lock(&hub->lock);
    const char *body =
        hub->unsent ? message_format(arena, &progress_request_type, hub->unsent) : NULL;
    hub->unsent = NULL;
    pthread_mutex_unlock(&hub->lock);
    if (!body)
        return TICKER_WHEN_WOKEN;
    struct error ignored;
    hub_client_post(arena, hub, HUB_PROGRESS, body, stop, &ignored);
    hub->next_progress_ns = clock_steady_ns() + PROGRESS_INTERVAL;
    return PROGRESS_INTERVAL;
}

/* The reports move to a new arena each time, so that those which are replaced take no memory. */
void hub_client_report(struct hub_client *hub, struct progress_report report)
{
    struct arena arena = {0};
    struct progress_request latest = {0};
    LIST_ADD(&arena, &latest.jobs, report);
    pthread_mutex_lock(&hub->lock);
    bool first = !hub->unsent;
    if (!first)
        FOR_EACH (earlier, hub->unsent->jobs)
            if (!string_is(earlier->attempt.id, report.attempt.id))
                LIST_ADD(&arena, &latest.jobs, *earlier);
    hub->unsent = record_copy(&arena, &progress_request_type, &latest);
    arena_fini(&hub->arena);
    hub->arena = arena;
    pthread_mutex_unlock(&hub->lock);
    if (first)
        ticker_wake(&hub->sender);
}

static int64_t send_next(void *context, const struct cancel_token *stop)
{
    struct hub_client *hub = context;
    LOCAL_ARENA(arena);
    struct spooled_result result = spool_first(&arena, &hub->spool);
    if (!result.message)
        return send_progress(&arena, hub, stop);
    bool done = send_result(&arena, hub, &result, stop);
    hub->pause_ns = done ? 0 : hub_client_longer_pause(hub, hub->pause_ns);
    return hub->pause_ns;
}

int hub_client_init(struct hub_client *hub, struct hub_address address, const char *state_dir,
                    struct error *error)
{
    *hub = (struct hub_client){address, secret_generate(), .lease_ns = ASSUMED_LEASE};
    pthread_mutex_init(&hub->lock, NULL);
    if (hub_client_reload(hub, error) || spool_init(&hub->spool, state_dir, error))
        return -1;
    hub->connection = http_client_create(address.ca_file, true);
    hub->sender_connection = http_client_create(address.ca_file, true);
    return ticker_start(&hub->sender, send_next, hub, error);
}

void hub_client_fini(struct hub_client *hub)
{
    ticker_fini(&hub->sender);
    http_client_destroy(hub->sender_connection);
    http_client_destroy(hub->connection);
    spool_fini(&hub->spool);
    arena_fini(&hub->arena);
}
