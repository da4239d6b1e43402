#include "api/api.h"

#include "api/lanes.h"
#include "api/routes.h"
#include "base/clock.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* A waiting call wakes this often, to notice a client that left and to keep proxies open. */
#define HEARTBEAT (10 * SECOND)
/* Progress is sent no more often, because sending runs beside the next sample. */
#define PROGRESS_INTERVAL (200 * MILLISECOND)
#define LAB_INTERVAL SECOND
/* This long after a request, unused memory is given back to the system. */
#define TIDY_DELAY_MS 5000
#define LARGEST_BODY MIB
/* A queued write is refused when its lane has not moved for so long. */
#define STALLED_LANE (10 * SECOND)

enum { MAX_DOWNLOADS = 32 };

struct pending {
    struct call call;
    struct arena step_arena;
    struct arena lasting_arena;
    struct api *api;
    struct http_exchange *exchange;
    call_step *step; /* NULL when the call is refused */
    int result;
    struct lane_work work;
    uv_timer_t timer;
    struct compressor *compressor; /* of a download */
    bool working;
    bool waits_as_user;
    bool following;
    atomic_int *counted_in; /* NULL unless it is an open stream */
    int64_t stepped_ns;
    int64_t wake_ns;
    struct id subject; /* the loop's copy: the call's own belongs to the step */
    LIST_ENTRY(pending) link;
};

/* The ids that other threads have announced since the loop last looked. */
struct updates {
    struct arena arena;
    struct index changed;
    struct index progressed;
};

struct api {
    uv_loop_t *loop;
    const struct service *service;
    const struct access *access;
    LIST_HEAD(, pending) pending;
    struct lane lanes[LANE_COUNT];
    atomic_int event_streams;
    atomic_int downloads;
    int waiting_users;
    int max_waiting; /* the limit on streams, and also the limit on waiting calls */

    pthread_mutex_t news_lock;
    struct updates news;
    uv_async_t news_arrived;
    uv_timer_t tidying;

    bool draining;
    struct http_server *server; /* to stop once drained */
};

static void free_data(uv_handle_t *handle)
{
    free(handle->data);
}

static void stop_if_drained(struct api *api)
{
    if (!api->draining || !LIST_EMPTY(&api->pending))
        return;
    store_listen(api->service->store, NULL, NULL);
    if (api->server)
        http_server_stop(api->server);
    uv_close((uv_handle_t *)&api->tidying, NULL);
    uv_close((uv_handle_t *)&api->news_arrived, NULL);
    arena_fini(&api->news.arena);
}

static void tidy(uv_timer_t *timer)
{
    const struct api *api = timer->data;
    store_shed_readers(api->service->store);
    memory_return_unused();
}

static void finish(struct pending *pending)
{
    struct api *api = pending->api;
    struct call *call = &pending->call;
    if (!uv_is_active((uv_handle_t *)&api->tidying))
        uv_timer_start(&api->tidying, tidy, TIDY_DELAY_MS, 0);
    if (call->error.kind == ERROR_SYSTEM || call->error.kind == ERROR_NO_SPACE)
        log_warning("%s %s: %s", call->request->method, call->request->path, call->error.detail);
    if (pending->counted_in) {
        atomic_fetch_sub(pending->counted_in, 1);
    } else {
        if (pending->result && call->streams)
            http_reply_fini(&call->reply);
        if (pending->result)
            http_reply_problem(&call->reply, &call->error);
        http_write(pending->exchange, &call->reply, false);
    }
    http_end(pending->exchange, pending->counted_in && call->downloads && pending->result);
    api->waiting_users -= pending->waits_as_user;
    compressor_destroy(pending->compressor);
    call_fini(call);
    LIST_REMOVE(pending, link);
    uv_close((uv_handle_t *)&pending->timer, free_data);
}

static void run_step(uv_work_t *work)
{
    struct pending *pending = work->data;
    struct call *call = &pending->call;
    pending->result = pending->step ? pending->step(call) : -1;
    arena_fini(call->arena);
    if (pending->result)
        return;
    if (call->downloads && !pending->following)
        pending->compressor = compressor_create(call->request, &call->reply);
    if (pending->compressor)
        compressor_compress(pending->compressor, &call->reply.body, !call->next);
    if (!call->streams && !call->next)
        delivery_prepare(call->request, &call->reply);
}

/* Only a call's first step changes much. The later ones look whether its wait is over. */
static enum lane_kind lane_of(const struct pending *pending)
{
    const struct call *call = &pending->call;
    if (call->route && call->route->flags & ROUTE_HEARTBEAT)
        return LANE_HEARTBEATS;
    if (!call->route || pending->following || string_is(call->route->method, "GET"))
        return LANE_READS;
    if (call->route->flags & ROUTE_IMPORT)
        return LANE_IMPORTS;
    return call_parameter(call, "dry_run") ? LANE_DRY_RUNS : LANE_WRITES;
}

/* A queue that moves may be long, so a write is refused only when it is blocked. */
static void refuse_if_blocked(uv_timer_t *timer)
{
    struct pending *pending = timer->data;
    struct api *api = pending->api;
    if (!pending->work.queued || (!store_is_in_long_write(api->service->store) &&
                                  clock_steady_ns() - pending->work.lane->moved_ns < STALLED_LANE))
        return;
    lane_withdraw(&pending->work);
    pending->result = error_set(&pending->call.error, ERROR_BUSY,
                                "benchd is busy with other long requests, such as a restore. "
                                "Nothing was changed; try again later.");
    finish(pending);
    stop_if_drained(api);
}

static void start_step(uv_timer_t *timer)
{
    struct pending *pending = timer->data;
    struct call *call = &pending->call;
    /* Its token may have been withdrawn since it began. */
    if (pending->counted_in &&
        access_check_role(pending->api->access, call->request, call->route->role, &call->error))
        pending->step = NULL;
    pending->stepped_ns = clock_steady_ns();
    pending->wake_ns = pending->stepped_ns + HEARTBEAT;
    pending->working = true;
    call->next = NULL;
    call->abandoned = pending->following && http_exchange_is_abandoned(pending->exchange);
    call->last_chance =
        call->abandoned || pending->api->draining || pending->stepped_ns >= call->deadline_ns;
    enum lane_kind lane = lane_of(pending);
    bool may_wait = lane != LANE_READS && lane != LANE_HEARTBEATS;
    call->write_patience_ns = may_wait ? STORE_PATIENCE : 0;
    lane_submit(&pending->api->lanes[lane], &pending->work);
    if (may_wait && pending->work.queued)
        uv_timer_start(timer, refuse_if_blocked, STORE_PATIENCE / MILLISECOND,
                       SECOND / MILLISECOND);
}

static void wake_by(struct pending *pending, int64_t time_ns)
{
    pending->wake_ns = smaller(pending->wake_ns, time_ns);
    if (pending->working)
        return;
    int64_t delay = larger(0, pending->wake_ns - clock_steady_ns());
    uv_timer_start(&pending->timer, start_step, (uint64_t)divide_up(delay, MILLISECOND), 0);
}

void api_drained(void *pending)
{
    wake_by(pending, 0);
}

static int open_stream(struct pending *pending)
{
    struct api *api = pending->api;
    struct call *call = &pending->call;
    int limit = call->downloads ? MAX_DOWNLOADS : api->max_waiting;
    atomic_int *count = call->downloads ? &api->downloads : &api->event_streams;
    if (*count == limit)
        return error_set(&call->error, ERROR_BUSY, "The limit of %d %s at once is reached.", limit,
                         call->downloads ? "downloads" : "event streams");
    atomic_fetch_add(count, 1);
    pending->counted_in = count;
    return 0;
}

static void after_step(uv_work_t *work, int status)
{
    struct pending *pending = work->data;
    struct call *call = &pending->call;
    struct api *api = pending->api;
    pending->working = false;
    uv_timer_stop(&pending->timer);
    if (!pending->result && call->streams && !pending->counted_in)
        pending->result = open_stream(pending);
    if (!pending->result && call->streams)
        http_write(pending->exchange, &call->reply, true);
    if (pending->result || !call->next) {
        finish(pending);
        stop_if_drained(api);
        return;
    }
    /* The call may have missed news before it began to wait, so its next step runs at once. */
    bool at_once = (!pending->following && !call->downloads) || api->draining;
    /* Past the limit a wait ends at once. It is not refused: its job may be stored already. */
    if (!pending->following && !pending->counted_in && call->route->role != ROLE_AGENT) {
        pending->waits_as_user = true;
        if (++api->waiting_users > api->max_waiting)
            call->deadline_ns = 0;
    }
    pending->step = call->next;
    pending->subject = call->subject;
    pending->following = true;
    if (call->downloads && !at_once)
        http_stream_await(pending->exchange, pending);
    else
        wake_by(pending, at_once ? 0 : call->deadline_ns);
}

static void on_news(uv_async_t *signal)
{
    struct api *api = signal->data;
    pthread_mutex_lock(&api->news_lock);
    struct updates news = api->news;
    api->news = (struct updates){0};
    pthread_mutex_unlock(&api->news_lock);

    struct pending *pending;
    LIST_FOREACH (pending, &api->pending, link) {
        const char *subject = pending->subject.text;
        if (string_is(subject, WHOLE_LAB))
            wake_by(pending, pending->stepped_ns + LAB_INTERVAL);
        else if (index_get(&news.changed, subject))
            wake_by(pending, 0);
        else if (index_get(&news.progressed, subject) && pending->counted_in)
            wake_by(pending, pending->stepped_ns + PROGRESS_INTERVAL);
    }
    arena_fini(&news.arena);
}

static void post_news(struct api *api, struct index *ids, const char *id)
{
    pthread_mutex_lock(&api->news_lock);
    index_set(&api->news.arena, ids, arena_strdup(&api->news.arena, id), api);
    pthread_mutex_unlock(&api->news_lock);
    uv_async_send(&api->news_arrived);
}

void api_state_changed(void *context, const char *id)
{
    struct api *api = context;
    post_news(api, &api->news.changed, id);
}

void api_job_progressed(void *context, const char *job_id)
{
    struct api *api = context;
    if (atomic_load(&api->event_streams))
        post_news(api, &api->news.progressed, job_id);
}

/* A proxy may pass its prefix on, or take it off. */
static const char *path_of(const struct api *api, const struct http_request *request)
{
    const char *prefix = api->service->prefix;
    if (!string_starts_with(request->path, prefix))
        return request->path;
    const char *rest = request->path + strlen(prefix);
    return !*rest || *rest == '/' ? rest : request->path;
}

size_t api_body_limit(void *context, const struct http_request *head, struct error *refusal)
{
    const struct api *api = context;
    const struct endpoint *route = routes_find(head->method, path_of(api, head));
    bool bulky = route && route->largest_body && !access_check_host(api->access, head, refusal) &&
                 !access_check_origin(api->access, head, refusal) &&
                 !access_check_role(api->access, head, route->role, refusal);
    return (size_t)(bulky ? smaller(route->largest_body, SSIZE_MAX) : LARGEST_BODY);
}

/* Answers at once, or sets the step that is left to run off the loop. */
static int answer_on_loop(const struct api *api, struct call *call, call_step **step)
{
    if (api->draining)
        return error_set(&call->error, ERROR_BUSY, "benchd is stopping.");
    if (access_check_host(api->access, call->request, &call->error))
        return -1;
    call->path = path_of(api, call->request);
    if (!*call->path) { /* the page's relative addresses need the slash */
        const char *page = arena_printf(call->arena, "%s/", api->service->prefix);
        http_reply_set_header(&call->reply, "Location", page);
        call->reply.status = 308;
        return 0;
    }
    if (string_is(call->path, "/metrics")) /* where Prometheus looks unless told otherwise */
        call->path = API_PREFIX "/metrics";
    if (string_starts_with(call->path, API_PREFIX) && routes_resolve(call, api->access))
        return -1;
    if (call->route && call->route->flags & ROUTE_INSTANT) {
        for (enum lane_kind kind = 0; kind < LANE_COUNT; kind++)
            call->longest_delay_ns =
                larger(call->longest_delay_ns, lane_delay_ns(&api->lanes[kind]));
        return call->route->handler(call);
    }
    *step = call->route ? call->route->handler : api_show_page;
    return 0;
}

void api_handle(void *context, struct http_exchange *exchange, const struct http_request *request)
{
    struct api *api = context;
    struct pending *pending = xmalloc(sizeof *pending);
    *pending = (struct pending){
        .api = api, .exchange = exchange, .work = {.run = run_step, .done = after_step}};
    pending->call =
        (struct call){api->service, request, .arena = &pending->step_arena,
                      .lasting_arena = &pending->lasting_arena, .deadline_ns = INT64_MAX};
    uv_timer_init(api->loop, &pending->timer);
    pending->work.request.data = pending->timer.data = pending;
    LIST_INSERT_HEAD(&api->pending, pending, link);

    pending->result = answer_on_loop(api, &pending->call, &pending->step);
    if (pending->step)
        start_step(&pending->timer);
    else
        finish(pending);
}

struct api *api_create(struct arena *arena, uv_loop_t *loop, const struct service *service,
                       const struct access *access)
{
    struct api *api = ARENA_NEW(arena, struct api, 1);
    *api = (struct api){loop, service, access, .max_waiting = (int)http_server_capacity() / 4};
    for (enum lane_kind kind = 0; kind < LANE_COUNT; kind++)
        lane_init(&api->lanes[kind], loop, kind);
    pthread_mutex_init(&api->news_lock, NULL);
    uv_async_init(loop, &api->news_arrived, on_news);
    uv_timer_init(loop, &api->tidying);
    api->news_arrived.data = api->tidying.data = api;
    return api;
}

void api_stop(struct api *api, struct http_server *server)
{
    api->draining = true;
    api->server = server;
    struct pending *pending;
    LIST_FOREACH (pending, &api->pending, link)
        wake_by(pending, 0);
    stop_if_drained(api);
}
