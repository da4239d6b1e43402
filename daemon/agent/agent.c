#include "agent/agent.h"

#include "agent/orders.h"
#include "agent/result_sender.h"
#include "base/clock.h"
#include "base/log.h"
#include "os/os.h"
#include "os/ticker.h"
#include "runner/slots.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FAREWELL_PATIENCE (2 * SECOND)

struct agent {
    const struct installation *installation;
    struct secret key;
    struct hub_client hub_client;
    struct spool *spool;
    struct result_sender *result_sender;
    struct slots *pool;

    /* The rest belongs to the thread that polls, while that runs. */
    struct ticker poller;
    struct http_client *client;
    json_t *offered; /* what the hub has been told; NULL until it has */
    bool ever_joined;
    bool one_job;
    bool had_orders;
    bool quitting;
    int64_t pause_ns;
    struct error refusal;
};

static void on_progress(void *context, const json_t *claim, json_t *progress)
{
    result_sender_report(((struct agent *)context)->result_sender, claim, progress);
}

static void on_finished(void *context, json_t *result, const struct cancel_token *stopping)
{
    (void)stopping;
    const struct agent *agent = context;
    spool_add(agent->spool, result);
    result_sender_wake(agent->result_sender);
}

/* The pool first: a job enters the spool before it leaves the pool, so none is missed. */
static json_t *with_holding(const struct agent *agent, json_t *body)
{
    json_t *holding = agent->pool ? slots_dup_holding(agent->pool) : json_array();
    spool_add_holding(agent->spool, holding);
    json_object_set_new(body, "holding", holding);
    return body;
}

static int64_t quit(struct agent *agent)
{
    agent->quitting = true;
    kill(getpid(), SIGTERM);
    return TICKER_WHEN_WOKEN;
}

static struct secret instance_of(const struct installation *installation)
{
    char *boot = files_dup_content("/proc/sys/kernel/random/boot_id");
    char *whole = xasprintf("%s %s", boot ? boot : "", installation->state_dir);
    struct secret digest = secret_digest(whole);
    free(whole);
    free(boot);
    return digest;
}

static int join(struct agent *agent, json_t *offers, const struct cancel_token *stop,
                struct error *error)
{
    json_t *join_request = installation_identity(agent->installation);
    json_object_update(join_request, offers);
    json_set_text(join_request, "key", agent->key.text);
    json_set_text(join_request, "instance", instance_of(agent->installation).text);
    json_object_set_new(join_request, "rejoins", json_boolean(agent->ever_joined));
    json_t *welcome = hub_client_post(&agent->hub_client, agent->client, "join",
                                      with_holding(agent, join_request), stop, error);
    if (!welcome)
        return -1;
    if (!agent->ever_joined) {
        printf("joined %s as %s\n", agent->hub_client.url, json_get_text_or(welcome, "name", "?"));
        fflush(stdout);
    }
    agent->ever_joined = true;
    agent->one_job = json_get_flag(welcome, "one_job");
    json_decref(agent->offered);
    agent->offered = json_incref(offers);
    json_decref(welcome);
    result_sender_wake(agent->result_sender);
    return 0;
}

/* A wrong address or token ends a first start, where someone is watching. Later it may be the hub
 * that is being mended, and the job in hand is worth more. */
static bool is_final(const struct agent *agent, const struct error *error)
{
    if (error->kind == ERROR_CONFLICT || error->kind == ERROR_INVALID)
        return true;
    return error->kind != ERROR_BUSY && !agent->ever_joined;
}

static int ask_for_orders(struct agent *agent, const struct cancel_token *stop, struct error *error)
{
    json_t *orders = hub_client_post(&agent->hub_client, agent->client, "poll",
                                     with_holding(agent, json_object()), stop, error);
    if (!orders && (error->kind == ERROR_CONFLICT || error->kind == ERROR_INVALID)) {
        json_decref(agent->offered);
        agent->offered = NULL;
    }
    if (!orders)
        return -1;
    orders_localise(orders);
    slots_obey(agent->pool, orders);
    agent->had_orders = true;
    json_decref(orders);
    return 0;
}

static bool is_done(const struct agent *agent)
{
    if (!agent->one_job || !agent->had_orders)
        return false;
    json_t *state = with_holding(agent, json_object());
    bool holds = json_array_size(json_object_get(state, "holding"));
    json_decref(state);
    return !holds;
}

static int64_t poll_hub(void *context, const struct cancel_token *stop)
{
    struct agent *agent = context;
    if (agent->quitting || is_done(agent))
        return agent->quitting ? TICKER_WHEN_WOKEN : quit(agent);
    struct error error;
    json_t *offers = host_offers(&agent->installation->host);
    int refused = json_equal(offers, agent->offered) ? 0 : join(agent, offers, stop, &error);
    json_decref(offers);
    if (refused && is_final(agent, &error)) {
        error_set(&agent->refusal, error.kind, "cannot join %s: %s", agent->hub_client.url,
                  error.detail);
        return quit(agent);
    }
    bool failed = refused || ask_for_orders(agent, stop, &error);
    if (failed && !agent->pause_ns && !cancel_requested(stop))
        log_warning("trying again to reach %s: %s", agent->hub_client.url, error.detail);
    if (!failed && agent->pause_ns)
        log_line("the hub answers again");
    agent->pause_ns = failed ? hub_client_longer_pause(&agent->hub_client, agent->pause_ns) : 0;
    return agent->pause_ns;
}

static int start(struct agent *agent, struct error *error)
{
    const struct installation *installation = agent->installation;
    char *key_path = xasprintf("%s/machine-key", installation->state_dir);
    int failed = secret_load(key_path, &agent->key, error);
    free(key_path);
    if (failed || hub_client_init(&agent->hub_client, installation->options, error))
        return -1;
    agent->client = hub_client_connect(&agent->hub_client);
    agent->spool = spool_open(installation->state_dir, error);
    agent->result_sender =
        agent->spool ? result_sender_create(&agent->hub_client, agent->spool, error) : NULL;
    if (!agent->result_sender)
        return -1;
    int slots = (int)json_get_integer(installation->options, "workers");
    agent->pool = slots_create(
        &(struct slots_options){&installation->host, slots, on_progress, on_finished, agent},
        error);
    return agent->pool ? ticker_start(&agent->poller, poll_hub, agent, error) : -1;
}

/* Spares the hub a wait for the lease, and the interrupted jobs a try. */
static void say_farewell(struct agent *agent)
{
    struct cancel_token patience;
    struct error ignored;
    if (!agent->offered || cancel_init(&patience))
        return;
    patience.deadline_ns = clock_steady_ns() + FAREWELL_PATIENCE;
    json_decref(hub_client_post(&agent->hub_client, agent->client, "leave",
                                with_holding(agent, json_object()), &patience, &ignored));
    cancel_fini(&patience);
}

static void stop(struct agent *agent)
{
    ticker_fini(&agent->poller);
    slots_destroy(agent->pool);
    agent->pool = NULL;
    result_sender_destroy(agent->result_sender);
    say_farewell(agent);
    spool_close(agent->spool);
    http_client_destroy(agent->client);
    hub_client_fini(&agent->hub_client);
    json_decref(agent->offered);
}

int agent_run(const struct installation *installation, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    struct agent agent = {.installation = installation};
    int failed = start(&agent, error);
    if (!failed) /* whether or not the hub is up yet */
        supervisor_tell("READY=1");
    for (int number; !failed && sigwait(&signals, &number) == 0 && number == SIGHUP;) {
        struct error problem;
        if (hub_client_reload(&agent.hub_client, &problem))
            log_warning("the token stays as it was: %s", problem.detail);
        else
            log_line("the token is reloaded");
    }
    stop(&agent);
    if (agent.refusal.kind)
        *error = agent.refusal;
    return failed || agent.refusal.kind ? -1 : 0;
}
