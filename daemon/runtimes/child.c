#include "runtimes/child.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "os/os.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROTOCOL_VERSION = 1,
    ERRORS_KEPT = 16 * 1024,
    ERRORS_SHOWN = 600,
    /* Memory is looked at no more often than it could pass the limit, since looking disturbs. */
    FASTEST_GROWTH_PER_MS = 8 * 1024 * 1024,
    SHORTEST_WAIT_MS = 10,
    LONGEST_WAIT_MS = 1000,
};

#define MAX_OUTPUT (4 * MIB)

enum { SHARED_SIGNAL_MS = 1000 };

struct child {
    const struct child_task *task;
    struct process process;
    struct text input;
    size_t input_sent;
    struct text output;
    struct text errors;
    int64_t bytes_received;
    int64_t deadline_ns;
    int64_t private_bytes;
    bool decided;
    struct child_outcome outcome;
};

static PRINTF_LIKE(3, 4) void decide(struct child *child, const char *state, const char *format,
                                     ...)
{
    if (child->decided)
        return;
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    child->decided = true;
    child->outcome.state = state;
    error_set(&child->outcome.error, ERROR_SYSTEM, "%s", text_get(&message));
    text_fini(&message);
}

struct child_outcome child_over_limit(int64_t used, int64_t limit)
{
    struct child_outcome outcome = {.state = "oom"};
    error_set(&outcome.error, ERROR_SYSTEM, "the process reached %s, past its memory_limit of %s",
              units_size((double)used).text, units_size((double)limit).text);
    return outcome;
}

static void handle_pause(struct child *child)
{
    struct error error = {0};
    int64_t began = clock_steady_ns();
    if (child->task->on_pause(child->task->context, &error))
        decide(child, cancel_due(child->task->cancel) ? NULL : "failed", "%s", error.detail);
    child->deadline_ns += clock_steady_ns() - began;
    text_add(&child->input, "go\n");
}

static void handle_line(struct child *child, const char *line, size_t length)
{
    json_t *event = json_loadb(line, length, 0, NULL);
    if (json_text_is(event, "event", "result")) {
        child->outcome.result = json_incref(event);
        child->decided = true;
    } else if (json_text_is(event, "event", "error")) {
        decide(child,
               json_text_is(event, "state", "unsupported") ? "unsupported"
               : json_text_is(event, "state", "oom")       ? "oom"
                                                           : "failed",
               "%s", json_get_text_or(event, "message", "the worker gives no reason"));
    } else if (json_text_is(event, "event", "ready") && child->task->on_pause) {
        handle_pause(child);
    } else {
        decide(child, "failed", "the worker printed something outside its protocol: %.*s",
               (int)smaller((int64_t)length, 200), line);
    }
    json_decref(event);
}

/* Takes all that a stream has now, keeping up to `most` bytes. */
static void receive(struct child *child, int *fd, struct text *into, size_t most)
{
    char block[16 * 1024];
    while (*fd >= 0 && child->bytes_received <= MAX_OUTPUT) {
        ssize_t got = read(*fd, block, sizeof block);
        if (got < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (got <= 0) {
            files_close(fd);
            return;
        }
        child->bytes_received += got;
        if (into->length < most)
            text_append(into, block, (size_t)got);
    }
}

static void exchange(struct child *child)
{
    struct process *process = &child->process;
    if (child->input_sent < child->input.length) {
        ssize_t sent = write(process->input, child->input.data + child->input_sent,
                             child->input.length - child->input_sent);
        if (sent >= 0)
            child->input_sent += (size_t)sent;
        else if (errno == EPIPE)
            child->input_sent = child->input.length; /* its exit will say why */
    }
    receive(child, &process->errors, &child->errors, ERRORS_KEPT);
    receive(child, &process->output, &child->output, MAX_OUTPUT);
    for (const char *end;
         !child->decided && (end = memchr(text_get(&child->output), '\n', child->output.length));) {
        size_t length = (size_t)(end - child->output.data);
        handle_line(child, child->output.data, length);
        text_drop_front(&child->output, length + 1);
    }
    if (child->bytes_received > MAX_OUTPUT)
        decide(child, "failed", "the worker printed more than %s", units_size(MAX_OUTPUT).text);
}

static void enforce_limits(struct child *child)
{
    const struct child_task *task = child->task;
    if (cancel_due(task->cancel))
        decide(child, NULL, "halted");
    if (clock_steady_ns() >= child->deadline_ns)
        decide(child, "timeout", "%s took longer than the timeout of %s", task->purpose,
               units_duration_exact(task->timeout_ns).text);
    if (child->decided)
        return;
    child->private_bytes = process_private_bytes(&child->process);
    if (child->private_bytes > task->memory_limit) {
        child->outcome = child_over_limit(child->private_bytes, task->memory_limit);
        child->decided = true;
    }
}

static void await_news(const struct child *child)
{
    const struct child_task *task = child->task;
    const struct process *process = &child->process;
    struct pollfd watched[] = {
        {.fd = process->output, .events = POLLIN},
        {.fd = process->errors, .events = POLLIN},
        {.fd = child->input_sent < child->input.length ? process->input : -1, .events = POLLOUT},
        {.fd = task->cancel ? task->cancel->fd : -1, .events = POLLIN},
    };
    int64_t deadline =
        smaller(child->deadline_ns, task->cancel ? task->cancel->deadline_ns : INT64_MAX);
    int64_t wait_ms =
        clamp((task->memory_limit - child->private_bytes) / FASTEST_GROWTH_PER_MS, SHORTEST_WAIT_MS,
              process->output < 0 ? SHORTEST_WAIT_MS : LONGEST_WAIT_MS);
    poll(watched, COUNT_OF(watched),
         (int)clamp(divide_up(deadline - clock_steady_ns(), MILLISECOND), 0, wait_ms));
}

static void explain_exit(struct child *child, int status, bool kernel_killed)
{
    const char *errors = child->errors.length ? string_trim(child->errors.data) : "";
    const char *colon = *errors ? ": " : "";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && kernel_killed)
        decide(child, "oom", "the kernel killed the process because memory ran out");
    else if (strstr(errors, "out of memory")) /* as both V8 and Go put it */
        decide(child, "oom",
               "the runtime ran out of memory, at a limit of its own or the machine's");
    else if (WIFSIGNALED(status))
        decide(child, "failed", "the worker died of signal %d (%s)%s%.*s", WTERMSIG(status),
               strsignal(WTERMSIG(status)), colon, ERRORS_SHOWN, errors);
    else
        decide(child, "failed", "the worker exited with status %d and no result%s%.*s",
               WEXITSTATUS(status), colon, ERRORS_SHOWN, errors);
}

static struct noise noise_since(struct activity before, int64_t began_ns, const struct rusage *own)
{
    enum { BLOCK = 512 };
    struct activity now = activity_of_others();
    int64_t own_cpu_ns = clock_timeval_ns(own->ru_utime) + clock_timeval_ns(own->ru_stime);
    return (struct noise){.others = {.cpu_ns = now.cpu_ns - before.cpu_ns - own_cpu_ns,
                                     .steal_ns = now.steal_ns - before.steal_ns,
                                     .io_bytes = now.io_bytes - before.io_bytes -
                                                 (own->ru_inblock + own->ru_oublock) * BLOCK},
                          .elapsed_ns = clock_steady_ns() - began_ns};
}

struct child_outcome child_run(const struct child_task *task)
{
    struct child child = {.task = task,
                          .deadline_ns = clock_steady_ns() + task->timeout_ns + task->grace_ns};
    int64_t kills_before = memory_count_kills();
    struct activity activity_before = activity_of_others();
    int64_t began_ns = clock_steady_ns();
    if (process_start(&child.process, task->command, task->variables, task->directory)) {
        decide(&child, "failed", "cannot start %s in %s: %s",
               json_string_value(json_array_get(task->command, 0)), task->directory,
               strerror(errno));
        return child.outcome;
    }
    json_set_integer(task->request, "protocol", PROTOCOL_VERSION);
    text_add_json(&child.input, task->request, JSON_COMPACT);
    text_add(&child.input, "\n");

    for (bool exited = false; !child.decided && !exited;) {
        await_news(&child);
        exited = process_has_exited(&child.process);
        exchange(&child);
        if (!exited)
            enforce_limits(&child);
    }
    int status = process_finish(&child.process);
    child.outcome.noise = noise_since(activity_before, began_ns, &child.process.usage);
    /* systemd and Slurm signal all of a service's processes, and ours may be the last to hear. */
    if (!child.decided && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM && task->cancel &&
        cancel_sleep(task->cancel, SHARED_SIGNAL_MS))
        enforce_limits(&child);
    if (!child.decided)
        explain_exit(&child, status, memory_count_kills() > kills_before);

    text_fini(&child.input);
    text_fini(&child.output);
    text_fini(&child.errors);
    return child.outcome;
}
