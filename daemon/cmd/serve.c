/* benchd as a hub: starts its parts in order, serves until a signal comes, and stops them in
 * reverse. */

#include "api/api.h"
#include "api/lanes.h"
#include "base/clock.h"
#include "cmd/program.h"
#include "hub/barriers.h"
#include "hub/code_jobs.h"
#include "hub/deadlines.h"
#include "hub/dispatcher.h"
#include "hub/pruning.h"
#include "hub/scheduler.h"
#include "hub/slurm.h"
#include "hub/webhooks.h"
#include "protocol/http_client.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hub {
    struct arena *arena; /* only for starting up */
    const struct options *options;
    struct installation installation;
    struct listener listener;
    struct access access;
    struct certificate *certificate;
    struct secret key;

    struct lab lab;
    struct service service;
    struct ticker dispatching, enforcing, scheduling, allocating, reloading;
    atomic_bool reload_wanted;
    struct ticker expiring;
    struct sample_expiry expiry;
    struct dispatcher dispatcher;
    struct scheduler scheduler;
    struct slurm_jobs slurm_jobs;
    struct notifier *notifier;

    uv_loop_t loop;
    struct api *api;
    struct http_server *server;
    uv_signal_t signals[3];
};

static int read_certificate(struct hub *hub, struct error *error)
{
    struct certificate *fresh =
        certificate_load(hub->options->tls_cert, hub->options->tls_key, error);
    if (!fresh)
        return -1;
    certificate_release(hub->certificate);
    hub->certificate = fresh;
    return 0;
}

static int read_access(struct hub *hub, struct error *error)
{
    if (access_reload(&hub->access, error) ||
        (hub->options->tls_cert && read_certificate(hub, error)))
        return -1;
    return listener_resolve(&hub->listener, hub->options->listen, !hub->options->token_file, error);
}

static int open_lab(struct hub *hub, struct error *error)
{
    const struct options *options = hub->options;
    hub->lab = (struct lab){
        .heartbeats = heartbeats_create(),
        .deadlines = deadlines_create(&hub->lab),
        .barriers = barriers_create(),
        .host = &hub->installation.host,
        .projects = &options->projects,
        .repositories = arena_printf(hub->arena, "%s/repositories", options->state_dir),
        .machine_id = id_from(hub->installation.identity.id),
        .platforms = options->platforms,
        .partitions = options->slurm,
        .url = options->url,
        .started_ns = clock_steady_ns(),
        .lease_ns = options->lease_ns,
        .offline_wait_ns = options->offline_wait_ns,
        .dispatcher = &hub->dispatching,
        .scheduler = &hub->scheduling,
        .slurm_jobs = &hub->allocating,
        .progressed = api_job_progressed,
        .changed = api_state_changed,
    };
    files_remove_tree(AT_FDCWD,
                      arena_printf(hub->arena, "%s/" OUTGOING_FOLDER, hub->lab.repositories));
    int quiet = host_lock_await_disk_work(options->host_lock, error);
    const char *path = arena_printf(hub->arena, "%s/benchd.db", options->state_dir);
    hub->lab.store = quiet < 0 ? NULL : store_open(path, options->host_lock, error);
    files_close(&quiet);
    if (hub->lab.store)
        store_set_projects(hub->lab.store, &options->projects);
    const char *prefix = options->url ? http_url_path(hub->arena, options->url) : "";
    hub->service = (struct service){hub->lab.store, &hub->lab, options->name,
                                    string_is(prefix, "/") ? "" : prefix};
    return hub->lab.store ? 0 : -1;
}

static int check_slurm(struct arena *arena, const struct options *options, struct error *error)
{
    /* Slurm drops a backslash from the path of a log, and then expands nothing in it. */
    if (options->slurm.count &&
        strchr(options->slurm_logs ? options->slurm_logs : options->state_dir, '\\'))
        return error_set(error, ERROR_INVALID, "slurm-logs: give a directory without a backslash");
    bool found = !options->slurm.count || *command_locate(arena, "sbatch");
    return found ? 0 : error_set(error, ERROR_INVALID, "slurm: sbatch is not on PATH");
}

static void add_flags(struct text *command, const char *flag, struct strings values)
{
    FOR_EACH (value, values) {
        text_addf(command, " --%s ", flag);
        text_add_shell_word(command, *value);
    }
}

/* Nobody else sets up the nodes' agents, so the hub's rules for projects are theirs too. */
static void add_own_command(const struct hub *hub, struct text *command)
{
    const struct project_rules *rules = &hub->installation.host.project_rules;
    text_add_shell_word(command, own_program_path(hub->arena));
    add_flags(command, "allow-project", rules->allowed);
    add_flags(command, "build-network", rules->with_network);
    add_flags(command, "no-sandbox", rules->without_sandbox);
    add_flags(command, "sandbox-path", rules->visible_paths);
    if (rules->allowed.count)
        text_addf(command, " --build-quota %s", units_size_exact(rules->quota_bytes).text);
}

static int prepare_slurm(struct hub *hub, struct error *error)
{
    const struct options *options = hub->options;
    const char *key_file = arena_printf(hub->arena, "%s/credential-key", options->state_dir);
    if (secret_load(key_file, &hub->key, error) || check_slurm(hub->arena, options, error))
        return -1;
    hub->access.key = &hub->key;
    struct text command = {0};
    if (options->slurm_command)
        text_add(&command, options->slurm_command);
    else
        add_own_command(hub, &command);
    if (options->ca_file) {
        text_add(&command, " --ca-file ");
        text_add_shell_word(&command, options->ca_file);
    }
    const char *logs = arena_printf(hub->arena, "%s/slurm", options->state_dir);
    logs = options->slurm_logs ? options->slurm_logs : logs;
    hub->slurm_jobs = (struct slurm_jobs){.lab = &hub->lab,
                                          .key = &hub->key,
                                          .command = arena_take_text(hub->arena, &command),
                                          .log_directory = logs};
    return files_make_directories(logs) ? error_from_errno(error, "cannot make %s", logs) : 0;
}

static void on_news(void *context, const struct news *news)
{
    struct hub *hub = context;
    FOR_EACH (id, news->ids) {
        heartbeats_forget_progress(hub->lab.heartbeats, *id);
        api_state_changed(hub->api, *id);
    }
    ticker_wake(&hub->dispatching);
    ticker_wake(&hub->enforcing);
    ticker_wake(&hub->allocating);
    if (news->alert)
        notifier_wake(hub->notifier);
}

/* This waits for the store, so it has a thread of its own. */
static int64_t reload_webhooks(void *context, const struct cancel_token *stop)
{
    struct hub *hub = context;
    if (!atomic_exchange(&hub->reload_wanted, false))
        return TICKER_WHEN_WOKEN;
    LOCAL_ARENA(arena);
    struct options fresh;
    struct error error;
    if (options_reload(&arena, hub->options, &fresh, &error) ||
        notifier_set_urls(hub->notifier, fresh.webhooks, &error))
        log_warning("the webhooks stay as they were: %s", error.detail);
    else
        log_line("the webhooks are reloaded (%zu); any other change to %s needs a restart",
                 fresh.webhooks.count, fresh.config);
    return TICKER_WHEN_WOKEN;
}

/* Each part is read by itself, so that a bad file holds back no other. */
static void reload(struct hub *hub)
{
    const struct options *options = hub->options;
    struct error error;
    if (access_reload(&hub->access, &error))
        log_warning("the tokens stay as they were: %s", error.detail);
    else if (options->token_file)
        log_line("the tokens are reloaded");
    if (options->tls_cert && read_certificate(hub, &error))
        log_warning("the certificate stays as it was: %s", error.detail);
    else if (options->tls_cert)
        log_line("the certificate is reloaded from %s", options->tls_cert);
    atomic_store(&hub->reload_wanted, true);
    ticker_wake(&hub->reloading);
}

static int start_threads(struct hub *hub, struct error *error)
{
    hub->notifier = notifier_create(&hub->lab);
    if (notifier_set_urls(hub->notifier, hub->options->webhooks, error) ||
        (hub->options->config && ticker_start(&hub->reloading, reload_webhooks, hub, error)))
        return -1;
    store_listen(hub->lab.store, on_news, hub);
    hub->dispatcher = (struct dispatcher){&hub->lab, .identity = &hub->installation.identity};
    hub->scheduler.lab = &hub->lab;
    if (dispatcher_start(&hub->dispatcher, error) ||
        ticker_start(&hub->enforcing, deadlines_step, hub->lab.deadlines, error) ||
        ticker_start(&hub->scheduling, scheduler_step, &hub->scheduler, error))
        return -1;
    hub->expiry = (struct sample_expiry){hub->lab.store, hub->options->keep_samples_ns};
    if (hub->expiry.keep_ns &&
        ticker_start(&hub->expiring, sample_expiry_step, &hub->expiry, error))
        return -1;
    if (!hub->options->slurm.count)
        return 0;
    return ticker_start(&hub->allocating, slurm_jobs_step, &hub->slurm_jobs, error);
}

static void stop_serving(struct hub *hub)
{
    store_begin_stopping(hub->lab.store);
    ticker_stop(&hub->enforcing);
    ticker_stop(&hub->scheduling);
    ticker_stop(&hub->allocating);
    ticker_stop(&hub->expiring);
    dispatcher_stop(&hub->dispatcher);
    api_stop(hub->api, hub->server);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct hub *hub = handle->data;
    if (number == SIGHUP) {
        reload(hub);
        return;
    }
    supervisor_tell("STOPPING=1");
    /* With the handlers gone, a second signal ends the process at once. */
    for (size_t i = 0; i < COUNT_OF(hub->signals); i++)
        uv_close((uv_handle_t *)&hub->signals[i], NULL);
    stop_serving(hub);
}

static int start_serving(struct hub *hub, struct error *error)
{
    struct http_server_options options = {
        .listen_fd = hub->listener.fd,
        .certificate = hub->certificate ? &hub->certificate : NULL,
        .upload_directory = hub->options->state_dir,
        .handler = api_handle,
        .body_limit = api_body_limit,
        .drained = api_drained,
        .context = hub->api,
    };
    hub->server = http_server_create(hub->arena, &hub->loop, &options, error);
    if (!hub->server || start_threads(hub, error))
        return -1;

    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&hub->loop, &hub->signals[i]);
        hub->signals[i].data = hub;
        uv_signal_start(&hub->signals[i], on_signal, numbers[i]);
    }
    printf("listening on %s\n", hub->listener.url);
    fflush(stdout);
    supervisor_tell("READY=1");
    return 0;
}

static int serve(struct hub *hub, struct error *error)
{
    errno = -uv_loop_init(&hub->loop);
    if (errno)
        return error_from_errno(error, "cannot start the event loop");
    hub->api = hub->lab.context = api_create(hub->arena, &hub->loop, &hub->service, &hub->access);
    int result = start_serving(hub, error);
    if (result)
        stop_serving(hub);
    uv_run(&hub->loop, UV_RUN_DEFAULT);
    uv_loop_close(&hub->loop);
    return result;
}

int run_hub(struct arena *arena, const struct options *options, struct error *error)
{
    setenv("UV_THREADPOOL_SIZE", short_printf("%d", lanes_count_threads()).text, 1);
    struct hub hub = {arena, options, .access = {options->token_file, .url = options->url}};
    bool failed;
    if (options->check_config)
        failed = read_access(&hub, error) || check_slurm(arena, options, error);
    else
        failed = installation_init(arena, &hub.installation, options, error) ||
                 read_access(&hub, error) ||
                 listener_open(&hub.listener, options->tls_cert ? "https" : "http", error) ||
                 open_lab(&hub, error) || (options->slurm.count && prepare_slurm(&hub, error)) ||
                 serve(&hub, error);
    ticker_fini(&hub.reloading);
    notifier_destroy(hub.notifier);
    ticker_fini(&hub.dispatching);
    ticker_fini(&hub.enforcing);
    ticker_fini(&hub.scheduling);
    ticker_fini(&hub.allocating);
    ticker_fini(&hub.expiring);
    store_close(hub.lab.store);
    barriers_destroy(hub.lab.barriers);
    deadlines_destroy(hub.lab.deadlines);
    heartbeats_destroy(hub.lab.heartbeats);
    arena_fini(&hub.access.arena);
    certificate_release(hub.certificate);
    host_fini(&hub.installation.host);
    return failed ? -1 : 0;
}
