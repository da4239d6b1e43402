#include "agent/agent.h"

#include "agent/result_sender.h"
#include "base/clock.h"
#include "base/log.h"
#include "os/os.h"
#include "os/ticker.h"
#include "protocol/tokens.h"
#include "runner/slots.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#define LEAVE_PATIENCE (2 * SECOND)

struct agent {
    const struct agent_options *options;
    struct secret key;
    struct hub_client hub;
    struct spool *spool;
    struct result_sender *sender;
    struct slots *slots;

    /* The main thread only waits for these. */
    uv_loop_t loop;
    uv_signal_t signals[3];
    uv_async_t quit;

    /* The rest belongs to the thread that polls, while that runs. */
    struct ticker poller;
    struct http_client *connection;
    char *reported; /* the host's report as the hub has it; NULL when it has to join */
    bool ever_joined;
    bool one_job;
    bool had_orders;
    int64_t pause_ns;
    struct error refusal;
};

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    const struct agent *agent = context;
    result_sender_report(agent->sender, (struct progress_report){assignment->attempt, *progress});
}

static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    const struct agent *agent = context;
    spool_add(agent->spool, result);
    result_sender_wake(agent->sender);
}

/* The slots come first: a job enters the spool before it leaves its slot, so none is missed. */
static struct attempts holding_of(struct arena *arena, const struct agent *agent)
{
    struct attempts holding =
        agent->slots ? slots_holding(arena, agent->slots) : (struct attempts){0};
    spool_add_holding(arena, agent->spool, &holding);
    return holding;
}

static void *post_holding(struct arena *arena, struct agent *agent, enum hub_route route,
                          const struct cancel_token *stop, struct error *error)
{
    struct holding_request request = {holding_of(arena, agent)};
    return hub_client_post(arena, &agent->hub, agent->connection, route,
                           message_format(arena, &holding_request_type, &request), stop, error);
}

/* Tells this machine from a copy of its disk, and from itself after a reboot. */
static struct secret instance_of(struct arena *arena, const char *state_dir)
{
    char *boot = machine_dup_boot_id();
    const char *whole = arena_printf(arena, "%s %s", boot ? boot : "", state_dir);
    free(boot);
    return secret_digest(whole);
}

/* Does nothing while the hub knows what this machine offers. */
static int join(struct arena *arena, struct agent *agent, const struct cancel_token *stop,
                struct error *error)
{
    struct host_report host = agent->options->identity;
    host_describe(arena, agent->options->host, &host);
    const char *report = message_format(arena, &host_report_type, &host);
    if (string_is(report, agent->reported))
        return 0;
    struct secret instance = instance_of(arena, agent->options->state_dir);
    struct join_request request = {holding_of(arena, agent), agent->key.text, host, instance.text,
                                   agent->ever_joined};
    const struct join_answer *answer =
        hub_client_post(arena, &agent->hub, agent->connection, HUB_JOIN,
                        message_format(arena, &join_request_type, &request), stop, error);
    if (!answer)
        return -1;
    if (!agent->ever_joined) {
        printf("joined %s as %s\n", agent->options->hub.url, answer->name ? answer->name : "?");
        fflush(stdout);
    }
    agent->ever_joined = true;
    agent->one_job = answer->one_job;
    free(agent->reported);
    agent->reported = xstrdup(report);
    result_sender_wake(agent->sender);
    return 0;
}

/* The hub has understood the request, and will not take it as it is. */
static bool is_refusal(const struct error *error)
{
    return error->kind == ERROR_CONFLICT || error->kind == ERROR_INVALID;
}

static int ask_for_orders(struct arena *arena, struct agent *agent, const struct cancel_token *stop,
                          struct error *error)
{
    struct poll_answer *answer = post_holding(arena, agent, HUB_POLL, stop, error);
    if (!answer && is_refusal(error)) {
        free(agent->reported);
        agent->reported = NULL;
    }
    if (!answer)
        return -1;
    orders_localise(arena, &answer->orders);
    slots_obey(agent->slots, &answer->orders);
    agent->had_orders = true;
    return 0;
}

/* Returns false when the agent is to end. */
static bool talk_to_hub(struct arena *arena, struct agent *agent, const struct cancel_token *stop)
{
    const char *url = agent->options->hub.url;
    if (agent->one_job && agent->had_orders && !holding_of(arena, agent).count)
        return false;
    struct error error;
    bool failed = join(arena, agent, stop, &error);
    /* A wrong address or token ends a first start, which someone is watching. Later the hub may be
     * under repair, and the job in hand is worth more. */
    if (failed && (is_refusal(&error) || (error.kind != ERROR_BUSY && !agent->ever_joined))) {
        error_set(&agent->refusal, error.kind, "cannot join %s: %s", url, error.detail);
        return false;
    }
    failed = failed || ask_for_orders(arena, agent, stop, &error);
    if (failed && !agent->pause_ns && !cancel_requested(stop))
        log_warning("trying again to reach %s: %s", url, error.detail);
    if (!failed && agent->pause_ns)
        log_line("the hub answers again");
    agent->pause_ns = failed ? hub_client_longer_pause(&agent->hub, agent->pause_ns) : 0;
    return true;
}

static int64_t poll_hub(void *context, const struct cancel_token *stop)
{
    struct agent *agent = context;
    struct arena arena = {0};
    bool goes_on = talk_to_hub(&arena, agent, stop);
    arena_fini(&arena);
    if (!goes_on)
        uv_async_send(&agent->quit);
    return goes_on ? agent->pause_ns : TICKER_WHEN_WOKEN;
}

static int start(struct agent *agent, struct error *error)
{
    const struct agent_options *options = agent->options;
    char *key_path = xasprintf("%s/machine-key", options->state_dir);
    int failed = secret_load(key_path, &agent->key, error);
    free(key_path);
    if (failed || hub_client_init(&agent->hub, options->hub, error))
        return -1;
    agent->connection = hub_client_connect(&agent->hub);
    agent->spool = spool_open(options->state_dir, error);
    agent->sender = agent->spool ? result_sender_create(&agent->hub, agent->spool, error) : NULL;
    if (!agent->sender)
        return -1;
    agent->slots =
        slots_create(&(struct slots_options){options->host, (int)options->identity.workers,
                                             on_progress, on_finished, agent},
                     error);
    return agent->slots ? ticker_start(&agent->poller, poll_hub, agent, error) : -1;
}

/* Then the hub need not wait for the lease, and the interrupted jobs lose no attempt. */
static void leave(struct agent *agent)
{
    struct cancel_token patience;
    LOCAL_ARENA(arena);
    struct error ignored;
    if (!agent->reported || cancel_init(&patience))
        return;
    patience.deadline_ns = clock_steady_ns() + LEAVE_PATIENCE;
    post_holding(&arena, agent, HUB_LEAVE, &patience, &ignored);
    cancel_fini(&patience);
}

static void stop(struct agent *agent)
{
    ticker_fini(&agent->poller);
    slots_destroy(agent->slots);
    agent->slots = NULL;
    result_sender_destroy(agent->sender);
    leave(agent);
    spool_close(agent->spool);
    http_client_destroy(agent->connection);
    hub_client_fini(&agent->hub);
    free(agent->reported);
}

static void on_quit(uv_async_t *handle)
{
    uv_stop(handle->loop);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct agent *agent = handle->loop->data;
    struct error error;
    if (number != SIGHUP)
        uv_stop(handle->loop);
    else if (hub_client_reload(&agent->hub, &error))
        log_warning("the token stays as it was: %s", error.detail);
    else
        log_line("the token is reloaded");
}

int agent_run(const struct agent_options *options, struct error *error)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct agent agent = {.options = options};
    errno = -uv_loop_init(&agent.loop);
    if (errno)
        return error_from_errno(error, "cannot start the event loop");
    agent.loop.data = &agent;
    uv_async_init(&agent.loop, &agent.quit, on_quit);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&agent.loop, &agent.signals[i]);
        uv_signal_start(&agent.signals[i], on_signal, numbers[i]);
    }

    int failed = start(&agent, error);
    if (!failed) {
        supervisor_tell("READY=1"); /* whether or not the hub is up yet */
        uv_run(&agent.loop, UV_RUN_DEFAULT);
    }
    stop(&agent);

    uv_close((uv_handle_t *)&agent.quit, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        uv_close((uv_handle_t *)&agent.signals[i], NULL);
    uv_run(&agent.loop, UV_RUN_DEFAULT);
    uv_loop_close(&agent.loop);
    if (agent.refusal.kind)
        *error = agent.refusal;
    return failed || agent.refusal.kind ? -1 : 0;
}
