/* The messages of a task, and the daemon's end of its connection. */
#include "runner/task.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORD struct task_request
RECORD_TYPE(task_request_type, NULL, NULL) = {
    CHOICE(kind, NAMES("probe", "sweep", "admit", "run"), 0),
    FIELD(subject, OPTIONAL | VERBATIM),
    NESTED(job, FIELD_POINTER, assignment_type, OPTIONAL),
    FIELD(deadline_ns, 0),
    FIELD(mounts, 0),
    NESTED(runtimes, FIELD_RECORDS, runtime_status_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct task_event
RECORD_TYPE(task_event_type, NULL, NULL) = {
    CHOICE(kind, NAMES("progress", "sample_begins", "sample_ends", "meet", "fetch", "result"), 0),
    NESTED(progress, FIELD_POINTER, progress_type, OPTIONAL),
    NESTED(arrival, FIELD_POINTER, arrival_type, OPTIONAL),
    FIELD(commit, OPTIONAL),
    FIELD(path, OPTIONAL | VERBATIM),
    NESTED(bisection, FIELD_POINTER, bisection_type, OPTIONAL),
    NESTED(runs, FIELD_RECORDS, run_type, OPTIONAL),
    FIELD(stuck, OPTIONAL),
    FIELD(disk, OPTIONAL),
    FIELD(failure, OPTIONAL),
    FIELD(field, OPTIONAL),
    FIELD(invalid, OPTIONAL),
    {0},
};

/* task_receive() notices a failure. */
static void send_record(const struct task *task, const struct record_type *type, const void *record)
{
    LOCAL_TEXT(line);
    text_add_record(&line, type, record, IN_MESSAGE);
    text_add(&line, "\n");
    if (task->open)
        files_write_all(task->channel.input, line.data, line.length);
}

int task_start(struct task *task, const struct host *host, const struct task_request *request,
               struct error *error)
{
    *task = (struct task){0};
    task->open = fork_server_connect(&host->fork_server, &task->channel) == 0;
    /* Only a new start can make another, and all that was acknowledged is on the disk. */
    if (!task->open && errno == EPIPE) {
        log_error("the process that starts jobs was killed, so benchd must be started again");
        _exit(EXIT_FAILURE);
    }
    if (!task->open)
        return error_from_errno(error, "cannot start a process");
    send_record(task, &task_request_type, request);
    return 0;
}

void task_order(struct task *task, enum task_order order)
{
    if (task->open)
        files_write_all(task->channel.input, &(char){(char)order}, 1);
}

void task_order_failure(struct task *task, const char *failure)
{
    task_order(task, TASK_FAILED);
    send_record(task, &task_event_type, &(struct task_event){TASK_RESULT, .failure = failure});
}

void task_order_start(struct task *task, const struct group_start *start)
{
    task_order(task, TASK_START_AT);
    send_record(task, &group_start_type, start);
}

/* A line that is no event is from the process's standard error. */
static struct task_event *take_event(struct arena *arena, struct text *received)
{
    for (const char *end; (end = strchr(text_get(received), '\n'));) {
        size_t length = (size_t)(end - received->data);
        struct task_event *event = ARENA_NEW(arena, struct task_event, 1);
        record_parse(arena, &task_event_type, event, received->data, length);
        if (!event->kind && length)
            log_warning("%.*s", (int)length, received->data);
        received->length -= length + 1;
        memmove(received->data, end + 1, received->length + 1);
        if (event->kind)
            return event;
    }
    return NULL;
}

struct task_event *task_receive(struct arena *arena, struct task *task, int64_t until_ns,
                                const struct cancel_token *cancel)
{
    struct task_event *event = take_event(arena, &task->received);
    while (!event && task->open) {
        char block[16 * 1024];
        int64_t left_ns = clamp(until_ns - clock_steady_ns(), 0, DAY);
        int64_t got = channel_receive(&task->channel, block, sizeof block, cancel,
                                      (int)divide_up(left_ns, MILLISECOND));
        if (got < 0)
            task_close(task);
        if (got < 0 || (!got && (!left_ns || (cancel && cancel_requested(cancel)))))
            break;
        text_append(&task->received, block, (size_t)got);
        if (memchr(block, '\n', (size_t)got))
            event = take_event(arena, &task->received);
    }
    return event;
}

void task_close(struct task *task)
{
    if (task->open)
        channel_close(&task->channel);
    task->open = false;
    text_fini(&task->received);
}
