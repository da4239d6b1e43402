#include "agent/agent.h"

#include "base/clock.h"
#include "runner/runner.h"
#include "spec/spec.h"

#include <stdio.h>
#include <stdlib.h>

#define LEAVE_PATIENCE (2 * SECOND)

struct agent {
    const struct agent_options *options;
    struct secret key;
    struct hub_client hub;
    struct slots *slots;

    /* The rest belongs to the thread that polls, while that runs. */
    struct ticker poller;
    struct secret reported; /* the digest of the report that the hub has; empty until it joins */
    bool ever_joined;
    bool one_job;
    bool had_orders;
    int64_t pause_ns;
    struct error failure; /* why the agent ends, if not by a signal */
};

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    struct agent *agent = context;
    /* Another thread may be setting the attempt's `stopping`, so that is not read. */
    struct attempt attempt = {.id = assignment->attempt.id, .number = assignment->attempt.number};
    hub_client_report(&agent->hub, (struct progress_report){attempt, *progress});
}

static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    struct agent *agent = context;
    spool_add(&agent->hub.spool, result);
    ticker_wake(&agent->hub.sender);
}

static struct group_start on_meeting(void *context, struct arena *arena, struct arrival arrival,
                                     const struct cancel_token *cancel)
{
    return hub_client_meet(arena, &((struct agent *)context)->hub, arrival, cancel);
}

static int on_fetch(void *context, const struct assignment *job, const char *commit,
                    const char *path, const struct cancel_token *cancel, struct error *error)
{
    struct source_request request = {{.id = job->attempt.id, .number = job->attempt.number},
                                     commit};
    return hub_client_fetch(&((struct agent *)context)->hub, request, path, cancel, error);
}

/* The slots come first: a job enters the spool before it leaves its slot, so none is missed. */
static struct attempts holding_of(struct arena *arena, struct agent *agent)
{
    struct attempts holding = slots_holding(arena, agent->slots);
    spool_add_holding(arena, &agent->hub.spool, &holding);
    return holding;
}

/* Does nothing while the hub knows what this machine offers. */
static int join(struct arena *arena, struct agent *agent, const struct cancel_token *stop,
                struct error *error)
{
    struct host_report host = agent->options->identity;
    host_describe(arena, agent->options->host, &host);
    struct secret report = secret_digest(message_format(arena, &host_report_type, &host));
    if (string_is(report.text, agent->reported.text))
        return 0;
    /* The instance tells this machine from a copy of its disk, and from itself after a reboot. */
    char *boot = machine_dup_boot_id();
    struct secret instance =
        secret_digest(arena_printf(arena, "%s %s", boot ? boot : "", agent->options->state_dir));
    free(boot);
    struct join_request request = {holding_of(arena, agent), agent->key.text, host, instance.text,
                                   agent->ever_joined};
    const struct join_answer *answer =
        hub_client_post(arena, &agent->hub, HUB_JOIN, &request, stop, error);
    if (!answer)
        return -1;
    if (!agent->ever_joined) {
        printf("joined %s as %s\n", agent->options->hub.url, answer->name ? answer->name : "?");
        fflush(stdout);
    }
    agent->ever_joined = true;
    agent->one_job = answer->one_job;
    agent->reported = report;
    ticker_wake(&agent->hub.sender);
    return 0;
}

/* The hub has understood the request, and will not take it as it is. */
static bool is_refusal(const struct error *error)
{
    return error->kind == ERROR_CONFLICT || error->kind == ERROR_INVALID;
}

static void localise_case(struct arena *arena, struct planned_case *planned)
{
    struct error error;
    if (spec_plan_case(arena, planned->bench.settings, planned, &error))
        planned->unsupported =
            arena_printf(arena, "this machine's benchd %s is too old for the case; upgrade it. %s",
                         PACKAGE_VERSION, error.detail);
}

void orders_localise(struct arena *arena, struct orders *orders)
{
    struct assignments start = {0};
    FOR_EACH (assignment, orders->start) {
        if (!id_is_valid(assignment->attempt.id)) /* it becomes the name of a file */
            continue;
        struct error ignored;
        struct job_settings defaults;
        spec_job_settings(arena, (struct map){0}, &defaults, &ignored);
        map_update(arena, &defaults.settings, assignment->settings.settings);
        record_from_map(arena, &job_settings_type, &assignment->settings, defaults.settings);
        FOR_EACH (planned, assignment->cases)
            if (!planned->unsupported)
                localise_case(arena, planned);
        LIST_ADD(arena, &start, *assignment);
    }
    orders->start = start;
}

static int ask_for_orders(struct arena *arena, struct agent *agent, const struct cancel_token *stop,
                          struct error *error)
{
    struct holding_request request = {holding_of(arena, agent)};
    struct poll_answer *answer =
        hub_client_post(arena, &agent->hub, HUB_POLL, &request, stop, error);
    if (!answer && is_refusal(error))
        agent->reported = (struct secret){0};
    if (!answer)
        return -1;
    orders_localise(arena, &answer->orders);
    slots_obey(agent->slots, &answer->orders);
    agent->had_orders = true;
    return 0;
}

/* The main thread only waits for that request. */
static int64_t quit(void)
{
    self_request_stop();
    return TICKER_WHEN_WOKEN;
}

static int64_t poll_hub(void *context, const struct cancel_token *stop)
{
    struct agent *agent = context;
    LOCAL_ARENA(arena);
    const char *url = agent->options->hub.url;
    if (agent->one_job && agent->had_orders && !holding_of(&arena, agent).count)
        return quit();
    struct error error;
    bool failed = join(&arena, agent, stop, &error);
    /* A wrong address or token ends a first start, which someone is watching. Later the hub may be
     * under repair, and the job in hand is worth more. */
    if (failed && (is_refusal(&error) || (error.kind != ERROR_BUSY && !agent->ever_joined))) {
        error_set(&agent->failure, error.kind, "cannot join %s: %s", url, error.detail);
        return quit();
    }
    failed = failed || ask_for_orders(&arena, agent, stop, &error);
    if (failed && !agent->pause_ns && !cancel_requested(stop))
        log_warning("trying again to reach %s: %s", url, error.detail);
    if (!failed && agent->pause_ns)
        log_line("the hub answers again");
    agent->pause_ns = failed ? hub_client_longer_pause(&agent->hub, agent->pause_ns) : 0;
    return agent->pause_ns;
}

static int start(struct agent *agent, struct error *error)
{
    const struct agent_options *options = agent->options;
    LOCAL_ARENA(arena);
    if (secret_load(arena_printf(&arena, "%s/machine-key", options->state_dir), &agent->key,
                    error) ||
        hub_client_init(&agent->hub, options->hub, options->state_dir, error))
        return -1;
    struct slots_options slots = {options->host, (int)options->identity.workers,
                                  on_progress,   on_finished,
                                  on_meeting,    on_fetch,
                                  agent};
    agent->slots = slots_create(&slots, error);
    return agent->slots ? ticker_start(&agent->poller, poll_hub, agent, error) : -1;
}

/* Then the hub need not wait for the lease, and the interrupted jobs lose no attempt. */
static void leave(struct agent *agent)
{
    struct cancel_token patience;
    LOCAL_ARENA(arena);
    struct error ignored;
    if (!*agent->reported.text || cancel_init(&patience))
        return;
    patience.deadline_ns = clock_steady_ns() + LEAVE_PATIENCE;
    struct holding_request request = {0};
    spool_add_holding(&arena, &agent->hub.spool, &request.holding);
    hub_client_post(&arena, &agent->hub, HUB_LEAVE, &request, &patience, &ignored);
    cancel_fini(&patience);
}

int agent_run(const struct agent_options *options, struct error *error)
{
    self_hold_requests();
    struct agent agent = {.options = options};
    if (!start(&agent, &agent.failure)) {
        supervisor_tell("READY=1"); /* whether or not the hub is up yet */
        while (self_await_request() == SELF_RELOAD)
            if (hub_client_reload(&agent.hub, error))
                log_warning("the token stays as it was: %s", error->detail);
            else
                log_line("the token is reloaded");
    }
    ticker_fini(&agent.poller);
    slots_destroy(agent.slots);
    ticker_stop(&agent.hub.sender);
    leave(&agent);
    hub_client_fini(&agent.hub);
    *error = agent.failure;
    return error->kind ? -1 : 0;
}
