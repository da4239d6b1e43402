#include "cmd/serve.h"

#include "api/api.h"
#include "base/clock.h"
#include "base/log.h"
#include "http/listener.h"
#include "hub/dispatcher.h"
#include "hub/notifier.h"
#include "hub/scheduler.h"
#include "hub/slurm_jobs.h"
#include "os/host_lock.h"
#include "os/os.h"
#include "protocol/http_client.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hub {
    const struct installation *installation;
    const json_t *options;
    struct listener listener;
    struct access *access;
    char *prefix;
    char *slurm_command;
    char *slurm_logs;

    struct lab lab;
    struct service service;
    struct ticker dispatching, scheduling, allocating;
    struct dispatcher *dispatcher;
    struct scheduler scheduler;
    struct slurm_jobs slurm_jobs;
    struct notifier *notifier;

    uv_loop_t loop;
    struct api *api;
    struct http_server *server;
    uv_signal_t signals[3];
};

static bool uses_slurm(const struct hub *hub)
{
    return json_object_size(json_object_get(hub->options, "slurm"));
}

static int open_access(struct hub *hub, struct error *error)
{
    const char *token_file = json_get_text(hub->options, "token-file");
    const char *url = json_get_text(hub->options, "url");
    char *key_file = xasprintf("%s/credential-key", hub->installation->state_dir);
    hub->access = access_create(
        &(struct access_options){token_file, uses_slurm(hub) ? key_file : NULL, url}, error);
    free(key_file);
    hub->prefix = url ? http_url_dup_path(url) : xstrdup("");
    if (string_is(hub->prefix, "/"))
        *hub->prefix = '\0';
    if (!hub->access)
        return -1;
    return listener_open(&hub->listener, json_get_text(hub->options, "listen"), !token_file,
                         json_get_text(hub->options, "tls-cert") ? "https" : "http", error);
}

static int open_lab(struct hub *hub, struct error *error)
{
    const char *lock_path = hub->installation->host.lock_path;
    hub->lab = (struct lab){
        .heartbeats = heartbeats_create(),
        .host = &hub->installation->host,
        .machine_id = hub->installation->machine_id,
        .platforms = json_object_get(hub->options, "platform"),
        .partitions = json_object_get(hub->options, "slurm"),
        .url = json_get_text(hub->options, "url"),
        .started_ns = clock_steady_ns(),
        .lease_ns = json_get_integer(hub->options, "lease"),
        .offline_wait_ns = json_get_integer(hub->options, "offline-wait"),
        .dispatcher = &hub->dispatching,
        .scheduler = &hub->scheduling,
        .slurm_jobs = &hub->allocating,
        .progressed = api_job_progressed,
    };
    int quiet = host_lock_await_disk_work(lock_path, error);
    char *path = xasprintf("%s/benchd.db", hub->installation->state_dir);
    hub->lab.store = quiet < 0 ? NULL : store_open(path, lock_path, error);
    free(path);
    files_close(&quiet);
    hub->service = (struct service){hub->lab.store, &hub->lab, json_get_text(hub->options, "name"),
                                    hub->prefix};
    return hub->lab.store ? 0 : -1;
}

static int prepare_slurm(struct hub *hub, struct error *error)
{
    json_t *sbatch = command_locate("sbatch");
    bool installed = json_string_length(sbatch);
    json_decref(sbatch);
    if (!installed)
        return error_set(error, ERROR_INVALID, "slurm: sbatch is not on PATH");
    const char *command = json_get_text(hub->options, "slurm-command");
    const char *ca_file = json_get_text(hub->options, "ca-file");
    char *program = installation_dup_program();
    struct text line = {0};
    if (command)
        text_add(&line, command);
    else
        text_add_shell_word(&line, program);
    if (ca_file) {
        text_add(&line, " --ca-file ");
        text_add_shell_word(&line, ca_file);
    }
    free(program);
    hub->slurm_command = text_release(&line);

    const char *logs = json_get_text(hub->options, "slurm-logs");
    hub->slurm_logs = logs ? xstrdup(logs) : xasprintf("%s/slurm", hub->installation->state_dir);
    hub->slurm_jobs = (struct slurm_jobs){.lab = &hub->lab,
                                          .access = hub->access,
                                          .command = hub->slurm_command,
                                          .log_directory = hub->slurm_logs};
    return files_make_directories(hub->slurm_logs)
               ? error_from_errno(error, "cannot make %s", hub->slurm_logs)
               : 0;
}

static void on_news(void *context, const json_t *news)
{
    struct hub *hub = context;
    const char *id;
    json_t *value;
    json_object_foreach ((json_t *)news, id, value) {
        heartbeats_set_progress(hub->lab.heartbeats, id, NULL);
        api_state_changed(hub->api, id);
    }
    ticker_wake(&hub->dispatching);
    ticker_wake(&hub->allocating);
    if (json_object_get(news, STORE_NEWS_ALERT))
        notifier_wake(hub->notifier);
}

static int start_threads(struct hub *hub, struct error *error)
{
    hub->notifier = notifier_create(&hub->lab, json_object_get(hub->options, "webhook"), error);
    if (!hub->notifier)
        return -1;
    hub->lab.context = hub->api;
    store_listen(hub->lab.store, on_news, hub);
    json_t *identity = installation_identity(hub->installation);
    json_set_text(identity, "kind", "hub");
    hub->dispatcher = dispatcher_create(&hub->lab, identity, error);
    json_decref(identity);
    hub->scheduler.lab = &hub->lab;
    if (!hub->dispatcher || ticker_start(&hub->scheduling, scheduler_step, &hub->scheduler, error))
        return -1;
    return uses_slurm(hub)
               ? ticker_start(&hub->allocating, slurm_jobs_step, &hub->slurm_jobs, error)
               : 0;
}

static void on_drained(void *context)
{
    struct hub *hub = context;
    store_listen(hub->lab.store, NULL, NULL);
    if (hub->server)
        http_server_destroy(hub->server);
    api_destroy(hub->api);
}

static void stop_serving(struct hub *hub)
{
    ticker_stop(&hub->scheduling);
    ticker_stop(&hub->allocating);
    dispatcher_destroy(hub->dispatcher);
    api_drain(hub->api, on_drained, hub);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct hub *hub = handle->data;
    struct error error;
    if (number == SIGHUP) {
        if (access_reload(hub->access, &error))
            log_warning("the tokens stay as they were: %s", error.detail);
        else
            log_line("the tokens are reloaded");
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
        .certificate_file = json_get_text(hub->options, "tls-cert"),
        .key_file = json_get_text(hub->options, "tls-key"),
        .upload_directory = hub->installation->state_dir,
        .handler = api_handle,
        .body_limit = api_body_limit,
        .context = hub->api,
    };
    hub->server = http_server_create(&hub->loop, &options, error);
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
    hub->api = api_create(&hub->loop, &hub->service, hub->access);
    int result = start_serving(hub, error);
    if (result)
        stop_serving(hub);
    uv_run(&hub->loop, UV_RUN_DEFAULT);
    uv_loop_close(&hub->loop);
    return result;
}

int hub_run(const struct installation *installation, struct error *error)
{
    struct hub hub = {.installation = installation, .options = installation->options};
    bool failed = open_access(&hub, error) || open_lab(&hub, error) ||
                  (uses_slurm(&hub) && prepare_slurm(&hub, error)) || serve(&hub, error);
    notifier_destroy(hub.notifier);
    ticker_fini(&hub.dispatching);
    ticker_fini(&hub.scheduling);
    ticker_fini(&hub.allocating);
    store_close(hub.lab.store);
    heartbeats_destroy(hub.lab.heartbeats);
    access_destroy(hub.access);
    free(hub.slurm_logs);
    free(hub.slurm_command);
    free(hub.prefix);
    return failed ? -1 : 0;
}
