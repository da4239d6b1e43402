/* The process of a task. One thread does the work, and another follows the daemon's orders. */
#include "runner/measurement.h"
#include "runner/task.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

struct task_process {
    struct cancel_token cancel;
    uv_sem_t may_go_on;
    struct group_start start; /* the latest that the daemon gave */
    struct task_event answer; /* to the latest fetch */
    struct arena arena;       /* of the thread that follows the orders */
    struct runner *runner;    /* NULL unless it runs a job */
};

static void send_event(struct task_event event)
{
    LOCAL_TEXT(line);
    text_add_record(&line, &task_event_type, &event, IN_MESSAGE);
    text_add(&line, "\n");
    static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&sending);
    files_write_all(STDOUT_FILENO, line.data, line.length);
    if (event.kind == TASK_RESULT)
        _exit(EXIT_SUCCESS);
    pthread_mutex_unlock(&sending);
}

static void send_and_wait(struct task_process *process, struct task_event event)
{
    send_event(event);
    uv_sem_wait(&process->may_go_on);
}

static void on_progress(void *context, const struct assignment *assignment,
                        const struct progress *progress)
{
    struct progress copy = *progress;
    send_and_wait(context, (struct task_event){TASK_PROGRESS, .progress = &copy});
}

static void on_sampling(void *context, bool begins)
{
    send_and_wait(context,
                  (struct task_event){.kind = begins ? TASK_SAMPLE_BEGINS : TASK_SAMPLE_ENDS});
}

static struct group_start on_meeting(void *context, struct arena *arena, struct arrival arrival,
                                     const struct cancel_token *cancel)
{
    struct task_process *process = context;
    send_and_wait(process, (struct task_event){TASK_MEET, .arrival = &arrival});
    return process->start;
}

static int on_fetch(void *context, const struct assignment *job, const char *commit,
                    const char *path, const struct cancel_token *cancel, struct error *error)
{
    struct task_process *process = context;
    process->answer.failure = NULL;
    send_and_wait(process, (struct task_event){TASK_FETCH, .commit = commit, .path = path});
    const char *failure = process->answer.failure;
    return failure ? error_set(error, ERROR_SYSTEM, "%s", failure) : 0;
}

static void read_record(struct arena *arena, const struct record_type *type, void *record)
{
    char *line = NULL;
    ssize_t length = getline(&line, &(size_t){0}, stdin);
    if (length > 0)
        record_parse(arena, type, record, line, (size_t)length);
    free(line);
}

static void send_runs(struct runner *runner)
{
    LOCAL_ARENA(arena);
    struct runs runs = runner_finish(&arena, runner);
    send_event((struct task_event){TASK_RESULT, .runs = runs,
                                   .bisection = runner_bisection(&arena, runner),
                                   .stuck = runner->stuck});
}

static void *follow_orders(void *context)
{
    struct task_process *process = context;
    for (int order; (order = getchar()) != EOF;) {
        if (order == TASK_GO_ON)
            uv_sem_post(&process->may_go_on);
        else if (order == TASK_START_AT)
            read_record(&process->arena, &group_start_type, &process->start);
        else if (order == TASK_FAILED)
            read_record(&process->arena, &task_event_type, &process->answer);
        else if (order == TASK_CANCEL)
            cancel_request(&process->cancel);
        else if (process->runner)
            send_runs(process->runner);
    }
    _exit(EXIT_FAILURE);
}

static struct map probe(struct arena *arena, const char *path)
{
    disk_ask_for_sign_of_life(path);
    struct disk_info disk = disk_describe(arena, path);
    return host_describe_disk(arena, &disk);
}

static void sweep(const struct host *host, const char *name, struct error *error)
{
    if (device_is_block(map_get_text(host->targets, name))) {
        host_warn_of_device(host, name);
        return;
    }
    struct file_cache *cache = host_open_target(host, name, error);
    if (cache)
        file_cache_sweep(cache);
    file_cache_close(cache);
}

void task_serve(void *context)
{
    struct host *host = context;
    LOCAL_ARENA(arena);
    struct task_request request = {0};
    read_record(&arena, &task_request_type, &request);
    host->mounts = request.mounts;
    FOR_EACH (status, request.runtimes)
        runtimes_assume(host->runtimes, status);

    struct task_process process = {0};
    struct slots_options options = {host, .progress = on_progress, .meet = on_meeting,
                                    .fetch = on_fetch, .context = &process};
    struct runner runner = {&arena, &options, request.job, &process.cancel,
                            .sampling = on_sampling};
    if (request.kind == TASK_RUN)
        runner_init(process.runner = &runner);
    if (!request.kind || cancel_init(&process.cancel) || uv_sem_init(&process.may_go_on, 0) ||
        pthread_create(&(pthread_t){0}, NULL, follow_orders, &process))
        return;
    process.cancel.deadline_ns = request.deadline_ns;

    struct task_event result = {.kind = TASK_RESULT};
    struct error error = {0};
    switch (request.kind) {
    case TASK_PROBE:
        result.disk = probe(&arena, request.subject);
        break;
    case TASK_SWEEP:
        sweep(host, request.subject, &error);
        break;
    case TASK_ADMIT:
        admission_check_plan(host, request.job, &process.cancel, &error);
        break;
    case TASK_RUN:
        runner_run(&runner);
        send_runs(&runner);
    }
    result.failure = error.kind ? error.detail : NULL;
    result.field = error.field;
    result.invalid = error.kind == ERROR_INVALID;
    send_event(result);
}

void task_serve_anew(const char *state)
{
    struct host host;
    struct error error;
    if (host_init_copy(&host, state, &error))
        log_error(error.detail);
    else
        task_serve(&host);
}
