/* benchd: starts the parts in order, serves until a signal comes, and stops them in reverse. */

#include "api/api.h"
#include "base/files.h"
#include "base/log.h"
#include "http/listener.h"
#include "lab/host_lock.h"
#include "lab/machine.h"
#include "options.h"
#include "store/machines.h"
#include "store/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

/* So many slow requests can be in progress before a quick one has to queue. */
#define HANDLER_THREADS "16"

struct daemon {
    json_t *options;
    const char *state_dir;
    struct id machine_id;
    struct listener listener;
    struct access *access;
    struct host host;
    struct service service;
    uv_loop_t loop;
    struct api *api;
    struct http_server *server;
    uv_signal_t signals[2];
};

/* The lock is held until the process ends. */
static int claim_state_dir(const char *directory, struct error *error)
{
    if (!directory)
        return error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
    char *path = xasprintf("%s/lock", directory);
    int fd =
        files_make_directories(directory) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    free(path);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(error, ERROR_CONFLICT,
                         "another benchd is using %s; stop it, or give another --state-dir",
                         directory);
    return error_from_errno(error, "cannot use the state directory %s", directory);
}

/* Beside the daemon in a build tree, else where it is installed. */
static char *dup_helper_directory(void)
{
    char self[PATH_MAX] = {0};
    char *slash = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    if (slash)
        *slash = '\0';
    char *beside = xasprintf("%s/benchd-worker", self);
    bool in_build_tree = access(beside, X_OK) == 0;
    free(beside);
    return xstrdup(in_build_tree ? self : PKGLIBEXECDIR);
}

static int open_host(struct daemon *daemon, struct error *error)
{
    struct host *host = &daemon->host;
    host->targets = json_object_get(daemon->options, "target");
    host->corpora = json_object_get(daemon->options, "corpus");
    host->quota_bytes = json_get_integer(daemon->options, "quota");
    host->lock_path = json_get_text(daemon->options, "host-lock");
    if (!json_object_get(host->targets, "default")) {
        json_object_set_new(host->targets, "default",
                            json_sprintf("%s/default", daemon->state_dir));
        files_make_directories(json_get_text(host->targets, "default"));
    }
    if (json_object_get(host->corpora, "site"))
        return error_set(error, ERROR_INVALID,
                         "corpus: site is the built-in one; choose another name");
    if (host_tidy_targets(host, error))
        return -1;

    char *directory = dup_helper_directory();
    host->runtimes =
        runtimes_create(&(struct runtime_paths){directory, json_get_text(daemon->options, "worker"),
                                                json_object_get(daemon->options, "runtime")},
                        error);
    free(directory);
    return host->runtimes ? 0 : -1;
}

static int open_store(struct daemon *daemon, struct error *error)
{
    char *path = xasprintf("%s/benchd.db", daemon->state_dir);
    daemon->service.store = store_open(path, json_get_text(daemon->options, "host-lock"), error);
    free(path);
    return daemon->service.store ? 0 : -1;
}

static int enrol_machine(struct daemon *daemon, struct error *error)
{
    json_t *machine =
        json_pack("{s:s, s:s, s:O, s:o}", "id", daemon->machine_id.text, "name",
                  json_get_text(daemon->options, "name"), "platforms", daemon->service.platforms,
                  "description", host_describe(&daemon->host));
    struct db *db = store_write(daemon->service.store);
    machines_register(db, machine);
    queue_recover(db, daemon->machine_id.text);
    json_decref(machine);
    return store_end(db, error);
}

static int open_parts(struct daemon *daemon, struct error *error)
{
    const char *token_file = json_get_text(daemon->options, "token-file");
    daemon->state_dir = json_get_text(daemon->options, "state-dir");
    daemon->service.host = &daemon->host;
    daemon->service.platforms = json_object_get(daemon->options, "platform");
    daemon->access = access_create(token_file, error);
    if (!daemon->access || claim_state_dir(daemon->state_dir, error) ||
        listener_open(&daemon->listener, json_get_text(daemon->options, "listen"), !token_file,
                      error))
        return -1;

    int quiet = host_lock_await_disk_work(json_get_text(daemon->options, "host-lock"), error);
    bool failed = quiet < 0 || open_store(daemon, error) ||
                  machine_load_id(daemon->state_dir, &daemon->machine_id, error) ||
                  open_host(daemon, error) || enrol_machine(daemon, error);
    files_close(&quiet);
    return failed ? -1 : 0;
}

static void close_parts(struct daemon *daemon)
{
    pool_destroy(daemon->service.pool);
    runtimes_destroy(daemon->host.runtimes);
    store_close(daemon->service.store);
    access_destroy(daemon->access);
    json_decref(daemon->options);
}

static void on_drained(void *context)
{
    struct daemon *daemon = context;
    if (daemon->server)
        http_server_destroy(daemon->server);
    api_destroy(daemon->api);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct daemon *daemon = handle->data;
    /* With the handlers gone, a second signal ends the process at once. */
    for (size_t i = 0; i < COUNT_OF(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    pool_stop(daemon->service.pool);
    api_drain(daemon->api, on_drained, daemon);
}

static int start_serving(struct daemon *daemon, struct error *error)
{
    daemon->server =
        http_server_create(&daemon->loop, daemon->listener.fd, api_handle, daemon->api, error);
    if (!daemon->server)
        return -1;
    daemon->service.pool = pool_create(
        &(struct pool_options){.store = daemon->service.store,
                               .host = &daemon->host,
                               .machine_id = daemon->machine_id.text,
                               .slots = (int)json_get_integer(daemon->options, "workers"),
                               .changed = api_job_changed,
                               .context = daemon->api},
        error);
    if (!daemon->service.pool)
        return -1;

    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, numbers[i]);
    }
    printf("listening on %s\n", daemon->listener.url);
    fflush(stdout);
    pool_wake(daemon->service.pool);
    return 0;
}

static int serve(struct daemon *daemon, struct error *error)
{
    errno = -uv_loop_init(&daemon->loop);
    if (errno)
        return error_from_errno(error, "cannot start the event loop");
    daemon->api = api_create(&daemon->loop, &daemon->service, daemon->access);
    int result = start_serving(daemon, error);
    if (result)
        api_drain(daemon->api, on_drained, daemon);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
    return result;
}

static void set_up_process(void)
{
    /* A closed standard stream would be handed out again as the database or a pipe. */
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    files_close(&fd);
    json_set_alloc_funcs(xmalloc, free);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    setenv("UV_THREADPOOL_SIZE", HANDLER_THREADS, 1);
    files_raise_descriptor_limit();
}

static void print_help(void)
{
    struct text help = {0};
    options_add_help(&help);
    fputs(text_get(&help), stdout);
    text_fini(&help);
}

int main(int argc, char **argv)
{
    set_up_process();
    struct error error = {0};
    struct daemon daemon = {.options = options_load(argc, argv, &error)};
    int status = EXIT_SUCCESS;
    if (!daemon.options)
        status = EXIT_USAGE;
    else if (json_get_flag(daemon.options, "help"))
        print_help();
    else if (json_get_flag(daemon.options, "version"))
        puts(PACKAGE_STRING);
    else if (open_parts(&daemon, &error) || serve(&daemon, &error))
        status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        log_line("%s", error.detail);
    close_parts(&daemon);
    return status;
}
