#include "agent/agent.h"

#include "agent/courier.h"
#include "agent/orders.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/supervisor.h"
#include "base/ticker.h"
#include "jobs/pool.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FAREWELL_PATIENCE (2 * SECOND)

struct agent {
    const struct station *station;
    struct secret key;
    struct uplink uplink;
    struct spool *spool;
    struct courier *courier;
    struct pool *pool;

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
    courier_report(((struct agent *)context)->courier, claim, progress);
}

static void on_finished(void *context, json_t *result, const struct halt *stopping)
{
    (void)stopping;
    const struct agent *agent = context;
    spool_add(agent->spool, result);
    courier_wake(agent->courier);
}

/* The pool first: a job enters the spool before it leaves the pool, so none is missed. */
static json_t *with_holding(const struct agent *agent, json_t *body)
{
    json_t *holding = agent->pool ? pool_dup_holding(agent->pool) : json_array();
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

static struct secret instance_of(const struct station *station)
{
    char *boot = files_dup_content("/proc/sys/kernel/random/boot_id");
    char *whole = xasprintf("%s %s", boot ? boot : "", station->state_dir);
    struct secret digest = secret_digest(whole);
    free(whole);
    free(boot);
    return digest;
}

static int join(struct agent *agent, json_t *offers, const struct halt *stop, struct error *error)
{
    json_t *hello = station_identity(agent->station);
    json_object_update(hello, offers);
    json_set_text(hello, "key", agent->key.text);
    json_set_text(hello, "instance", instance_of(agent->station).text);
    json_object_set_new(hello, "rejoins", json_boolean(agent->ever_joined));
    json_t *welcome =
        uplink_post(&agent->uplink, agent->client, "join", with_holding(agent, hello), stop, error);
    if (!welcome)
        return -1;
    if (!agent->ever_joined) {
        printf("joined %s as %s\n", agent->uplink.url, json_get_text_or(welcome, "name", "?"));
        fflush(stdout);
    }
    agent->ever_joined = true;
    agent->one_job = json_get_flag(welcome, "one_job");
    json_decref(agent->offered);
    agent->offered = json_incref(offers);
    json_decref(welcome);
    courier_wake(agent->courier);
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

static int ask_for_orders(struct agent *agent, const struct halt *stop, struct error *error)
{
    json_t *orders = uplink_post(&agent->uplink, agent->client, "poll",
                                 with_holding(agent, json_object()), stop, error);
    if (!orders && (error->kind == ERROR_CONFLICT || error->kind == ERROR_INVALID)) {
        json_decref(agent->offered);
        agent->offered = NULL;
    }
    if (!orders)
        return -1;
    orders_localise(orders);
    pool_obey(agent->pool, orders);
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

static int64_t poll_hub(void *context, const struct halt *stop)
{
    struct agent *agent = context;
    if (agent->quitting || is_done(agent))
        return agent->quitting ? TICKER_WHEN_WOKEN : quit(agent);
    struct error error;
    json_t *offers = host_offers(&agent->station->host);
    int refused = json_equal(offers, agent->offered) ? 0 : join(agent, offers, stop, &error);
    json_decref(offers);
    if (refused && is_final(agent, &error)) {
        error_set(&agent->refusal, error.kind, "cannot join %s: %s", agent->uplink.url,
                  error.detail);
        return quit(agent);
    }
    bool failed = refused || ask_for_orders(agent, stop, &error);
    if (failed && !agent->pause_ns && !halt_requested(stop))
        log_warning("trying again to reach %s: %s", agent->uplink.url, error.detail);
    if (!failed && agent->pause_ns)
        log_line("the hub answers again");
    agent->pause_ns = failed ? uplink_longer_pause(&agent->uplink, agent->pause_ns) : 0;
    return agent->pause_ns;
}

static int start(struct agent *agent, struct error *error)
{
    const struct station *station = agent->station;
    char *key_path = xasprintf("%s/machine-key", station->state_dir);
    int failed = secret_load(key_path, &agent->key, error);
    free(key_path);
    if (failed || uplink_init(&agent->uplink, station->options, error))
        return -1;
    agent->client = uplink_connect(&agent->uplink);
    agent->spool = spool_open(station->state_dir, error);
    agent->courier = agent->spool ? courier_create(&agent->uplink, agent->spool, error) : NULL;
    if (!agent->courier)
        return -1;
    int slots = (int)json_get_integer(station->options, "workers");
    agent->pool = pool_create(
        &(struct pool_options){&station->host, slots, on_progress, on_finished, agent}, error);
    return agent->pool ? ticker_start(&agent->poller, poll_hub, agent, error) : -1;
}

/* Spares the hub a wait for the lease, and the interrupted jobs a try. */
static void say_farewell(struct agent *agent)
{
    struct halt patience;
    struct error ignored;
    if (!agent->offered || halt_init(&patience))
        return;
    patience.deadline_ns = clock_steady_ns() + FAREWELL_PATIENCE;
    json_decref(uplink_post(&agent->uplink, agent->client, "leave",
                            with_holding(agent, json_object()), &patience, &ignored));
    halt_fini(&patience);
}

static void stop(struct agent *agent)
{
    ticker_fini(&agent->poller);
    pool_destroy(agent->pool);
    agent->pool = NULL;
    courier_destroy(agent->courier);
    say_farewell(agent);
    spool_close(agent->spool);
    http_client_destroy(agent->client);
    uplink_fini(&agent->uplink);
    json_decref(agent->offered);
}

int agent_run(const struct station *station, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    struct agent agent = {.station = station};
    int failed = start(&agent, error);
    if (!failed) /* whether or not the hub is up yet */
        supervisor_tell("READY=1");
    for (int number; !failed && sigwait(&signals, &number) == 0 && number == SIGHUP;) {
        struct error problem;
        if (uplink_reload(&agent.uplink, &problem))
            log_warning("the token stays as it was: %s", problem.detail);
        else
            log_line("the token is reloaded");
    }
    stop(&agent);
    if (agent.refusal.kind)
        *error = agent.refusal;
    return failed || agent.refusal.kind ? -1 : 0;
}
