#include "runtimes/child.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"

#include <string.h>

#define MAX_OUTPUT (4 * MIB)

enum {
    ERRORS_KEPT = 16 * 1024,
    ERRORS_SHOWN = 600,
    /* Looking at a process's memory disturbs it, so we look only if it could be past the limit. */
    FASTEST_GROWTH_PER_MS = 8 * 1024 * 1024,
    MIN_WAIT_MS = 10,
    MAX_WAIT_MS = 1000,
    SHARED_SIGNAL_MS = 1000,
};

struct child {
    struct arena *arena;
    const struct child_task *task;
    struct process process;
    struct text input;
    size_t input_sent;
    struct text output;
    size_t output_handled;
    struct text errors;
    int64_t bytes_received;
    int64_t deadline_ns;
    int64_t private_bytes;
    bool decided;
    struct child_outcome outcome;
};

/* Only the first decision counts. */
static PRINTF_LIKE(3, 4) void decide(struct child *child, enum run_state state, const char *format,
                                     ...)
{
    if (child->decided)
        return;
    LOCAL_TEXT(message);
    TEXT_ADD_FORMATTED(&message, format);
    child->decided = true;
    child->outcome.state = state;
    error_set(&child->outcome.error, ERROR_SYSTEM, "%s", text_get(&message));
}

void child_set_over_limit(struct child_outcome *outcome, int64_t used, int64_t limit)
{
    outcome->state = RUN_OOM;
    error_set(&outcome->error, ERROR_SYSTEM, "the process reached %s, past its memory_limit of %s",
              units_size((double)used).text, units_size((double)limit).text);
}

static void handle_line(struct child *child, const char *line, size_t length)
{
    struct worker_event event;
    record_parse(child->arena, &worker_event_type, &event, line, length);
    if (event.kind == EVENT_RESULT) {
        child->outcome.sample = event.sample;
        child->outcome.state = RUN_DONE;
        child->decided = true;
    } else if (event.kind == EVENT_ERROR) {
        bool is_failure = event.state == RUN_UNSUPPORTED || event.state == RUN_OOM ||
                          (event.state == RUN_TIMEOUT && child->task->request->command);
        decide(child, is_failure ? event.state : RUN_FAILED, "%s",
               event.message ? event.message : "the worker gives no reason");
        child->outcome.output = event.output;
    } else if (event.kind == EVENT_READY && child->task->on_pause) {
        struct error error = {0};
        int64_t began = clock_steady_ns();
        if (child->task->on_pause(child->task->context, child->process.pid, &error))
            decide(child, cancel_due(child->task->cancel) ? RUN_UNFINISHED : RUN_FAILED, "%s",
                   error.detail);
        child->deadline_ns += clock_steady_ns() - began;
        text_add(&child->input, "go\n");
    } else {
        decide(child, RUN_FAILED, "the worker printed something outside its protocol: %.*s",
               (int)smaller((int64_t)length, 200), line);
    }
}

/* Takes all that a stream has now, and keeps up to about `max` bytes of it. */
static void receive(struct child *child, int *stream, struct text *into, size_t max)
{
    char block[16 * 1024];
    for (size_t got; child->bytes_received <= MAX_OUTPUT &&
                     (got = process_receive(stream, block, sizeof block));) {
        child->bytes_received += (int64_t)got;
        if (into->length < max)
            text_append(into, block, got);
    }
}

static void exchange(struct child *child)
{
    if (child->input_sent < child->input.length)
        child->input_sent += process_send(&child->process, child->input.data + child->input_sent,
                                          child->input.length - child->input_sent);
    receive(child, &child->process.errors, &child->errors, ERRORS_KEPT);
    receive(child, &child->process.output, &child->output, MAX_OUTPUT);
    while (!child->decided) {
        const char *line = text_get(&child->output) + child->output_handled;
        const char *end = memchr(line, '\n', child->output.length - child->output_handled);
        if (!end)
            break;
        child->output_handled += (size_t)(end - line) + 1;
        handle_line(child, line, (size_t)(end - line));
    }
    if (child->bytes_received > MAX_OUTPUT)
        decide(child, RUN_FAILED, "the worker printed more than %s", units_size(MAX_OUTPUT).text);
}

static void enforce_limits(struct child *child)
{
    const struct child_task *task = child->task;
    if (cancel_due(task->cancel))
        decide(child, RUN_UNFINISHED, "cancelled");
    if (clock_steady_ns() >= child->deadline_ns)
        decide(child, RUN_TIMEOUT, "%s took longer than the timeout of %s", task->purpose,
               units_duration_exact(task->timeout_ns).text);
    if (child->decided)
        return;
    child->private_bytes = process_private_bytes(&child->process);
    child->decided = child->private_bytes > task->memory_limit;
    if (child->decided)
        child_set_over_limit(&child->outcome, child->private_bytes, task->memory_limit);
}

static void await_output(const struct child *child)
{
    const struct child_task *task = child->task;
    int64_t deadline =
        smaller(child->deadline_ns, task->cancel ? task->cancel->deadline_ns : INT64_MAX);
    int64_t wait_ms = clamp((task->memory_limit - child->private_bytes) / FASTEST_GROWTH_PER_MS,
                            MIN_WAIT_MS, child->process.output < 0 ? MIN_WAIT_MS : MAX_WAIT_MS);
    process_await(&child->process, child->input_sent < child->input.length, task->cancel,
                  (int)clamp(divide_up(deadline - clock_steady_ns(), MILLISECOND), 0, wait_ms));
}

/* What a sandbox used is counted as ours only if each process in it is waited for by its parent. */
static void await_exit(const struct child *child)
{
    for (int64_t until_ns = clock_steady_ns() + SECOND;
         !process_has_exited(&child->process) && clock_steady_ns() < until_ns;)
        self_sleep_until(clock_steady_ns() + 200 * MICROSECOND);
}

static void explain_exit(struct child *child, struct process_exit exit, bool kernel_killed)
{
    const char *errors = child->errors.length ? string_trim(child->errors.data) : "";
    const char *colon = *errors ? ": " : "";
    if (exit.killed && kernel_killed)
        decide(child, RUN_OOM, "the kernel killed the process because memory ran out");
    else if (child->task->out_of_memory && strstr(errors, child->task->out_of_memory))
        decide(child, RUN_OOM,
               "the runtime ran out of memory, at a limit of its own or the machine's");
    else if (exit.signal)
        decide(child, RUN_FAILED, "the worker died of signal %d (%s)%s%.*s", exit.signal,
               strsignal(exit.signal), colon, ERRORS_SHOWN, errors);
    else
        decide(child, RUN_FAILED, "the worker exited with status %d and no result%s%.*s", exit.code,
               colon, ERRORS_SHOWN, errors);
}

struct activity activity_without(struct activity all, struct activity part)
{
    return (struct activity){all.cpu_ns - part.cpu_ns, all.user_cpu_ns - part.user_cpu_ns,
                             all.steal_ns - part.steal_ns, all.read_bytes - part.read_bytes,
                             all.write_bytes - part.write_bytes};
}

struct child_outcome child_run(struct arena *arena, const struct child_task *task)
{
    struct child child = {.arena = arena, .task = task};
    int64_t kills_before = memory_count_kills();
    int64_t throttled_before = cpu_quota_measure("").throttled_periods;
    struct activity before = activity_of_others();
    int64_t began_ns = clock_steady_ns();
    child.deadline_ns = began_ns + task->timeout_ns + task->grace_ns;
    if (process_start(&child.process, task->command, task->variables, task->directory)) {
        decide(&child, RUN_FAILED, "cannot start %s in %s: %s", task->command.items[0],
               task->directory, strerror(errno));
        return child.outcome;
    }
    text_add_record(&child.input, &sample_request_type, task->request, IN_MESSAGE);
    text_add(&child.input, "\n");

    for (bool exited = false; !child.decided && !exited;) {
        await_output(&child);
        exited = process_has_exited(&child.process);
        exchange(&child);
        if (!exited)
            enforce_limits(&child);
    }
    if (task->request->command && child.outcome.state == RUN_DONE)
        await_exit(&child);
    struct process_exit exit = process_finish(&child.process);
    child.outcome.stuck = exit.stuck;
    child.outcome.own =
        (struct activity){exit.cpu_ns, exit.user_cpu_ns, 0, exit.read_bytes, exit.write_bytes};
    struct activity others =
        activity_without(activity_without(activity_of_others(), before), child.outcome.own);
    child.outcome.noise =
        (struct noise){others, clock_steady_ns() - began_ns,
                       .throttled = cpu_quota_measure("").throttled_periods > throttled_before};
    /* systemd and Slurm signal all of a service's processes, and the daemon may be the last. */
    if (!child.decided && exit.terminated && task->cancel &&
        cancel_sleep(task->cancel, SHARED_SIGNAL_MS))
        enforce_limits(&child);
    if (!child.decided)
        explain_exit(&child, exit, memory_count_kills() > kills_before);

    text_fini(&child.input);
    text_fini(&child.output);
    text_fini(&child.errors);
    return child.outcome;
}
