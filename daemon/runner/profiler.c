/* The untimed sample that `profile` adds. perf watches a project's commands from inside their
 * sandbox, where it finds their files, and attaches itself to any other worker. */
#include "runner/checkouts.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "model/metric.h"
#include "projects/perf.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* A short iteration is repeated for this long. */
#define PROFILED_TIME SECOND
#define PERF_PATIENCE (2 * MINUTE)

enum { MOST_REPEATS = 1000, MOST_RECORDINGS = 8, ANSWER_POLL_MS = 20 };

struct profiling {
    struct runner *runner;
    struct measurement *measurement;
    struct arena *arena;
    struct perf_settings settings;
    struct stack_counter counter;
    int64_t repeats;
    struct process perf; /* its pid is 0 unless it runs */
    int worker_pid;
};

static const char *shell_text(struct arena *arena, struct strings words)
{
    struct text text = {0};
    FOR_EACH (word, words) {
        text_add_shell_word(&text, *word);
        text_add(&text, " ");
    }
    return arena_take_text(arena, &text);
}

static int record_command(struct profiling *profiling, int64_t repeats, struct error *error)
{
    struct arena *arena = profiling->arena;
    const struct checkout *checkout = profiling->measurement->checkout;
    struct command_request *commands = checkouts_request(arena, profiling->measurement, true);
    profiling->settings.file =
        arena_printf(arena, "%s/benchd-perf.data", commands->folders.items[2]);
    struct strings record = perf_record_command(arena, profiling->settings);
    const char *loop = arena_printf(
        arena,
        "n=%" PRId64 "; while [ $((n -= 1)) -ge 0 ]; do (eval \"$1\") >/dev/null || exit; done",
        repeats);
    strings_append(arena, &record, STRINGS("--", "sh", "-c", loop, "sh", commands->benchmark.run));
    commands->benchmark.check = NULL;
    commands->benchmark.run =
        arena_printf(arena, "%s && %s", shell_text(arena, record),
                     shell_text(arena, perf_script_command(arena, profiling->settings)));
    for (size_t i = 0; i < COUNT_OF(perf_variables); i++)
        command_request_set(arena, commands, perf_variables[i]);
    struct child_task task =
        checkouts_untimed_task(arena, profiling->runner, "the profiled sample");
    task.timeout_ns += PERF_PATIENCE;
    struct child_outcome outcome = checkouts_run(arena, &checkout->sandbox, task, commands);
    *error = outcome.error;
    char *printed = outcome.state == RUN_DONE ? checkout_read_output(arena, checkout, error) : NULL;
    if (!printed)
        return -1;
    perf_count_stacks(&profiling->counter, printed);
    /* Those of a sandbox went with its /tmp. */
    if (commands->in_sandbox)
        profiling->counter.map_files.count = 0;
    return 0;
}

/* `prepare` must come before each run, and stay out of the profile. */
static int profile_command(struct profiling *profiling, struct error *error)
{
    bool prepares = profiling->measurement->run->code->benchmark.prepare;
    for (int64_t i = 0; i < (prepares ? smaller(profiling->repeats, MOST_RECORDINGS) : 1); i++)
        if (record_command(profiling, prepares ? 1 : profiling->repeats, error))
            return -1;
    return 0;
}

/* Gives perf an order, and waits for its answer or its end. */
static bool tell_perf(struct profiling *profiling, const char *order, struct text *complaint)
{
    struct process *perf = &profiling->perf;
    process_send(perf, order, strlen(order));
    for (int64_t until = clock_steady_ns() + PERF_PATIENCE; clock_steady_ns() < until;) {
        process_await(perf, false, profiling->runner->cancel, ANSWER_POLL_MS);
        bool ended = process_has_exited(perf);
        char block[4096];
        text_append(complaint, block, process_receive(&perf->errors, block, sizeof block));
        if (process_receive(&perf->output, block, sizeof block) && !string_is(order, "stop\n"))
            return true;
        if (ended || cancel_due(profiling->runner->cancel))
            break;
    }
    return false;
}

/* It comes after the worker's start and its warm-up, which are off the clock too. */
static int attach(void *context, int pid, struct error *error)
{
    struct profiling *profiling = context;
    struct arena *arena = profiling->arena;
    profiling->worker_pid = pid;
    struct strings command = perf_record_command(arena, profiling->settings);
    command.items[0] = command_locate(arena, command.items[0]);
    strings_append(
        arena, &command,
        STRINGS("--delay", "-1", "--control", "fd:0,1", "--pid", arena_printf(arena, "%d", pid)));
    if (process_start(&profiling->perf, command, (struct strings){0}, "/"))
        return error_from_errno(error, "cannot start perf");
    LOCAL_TEXT(complaint);
    return tell_perf(profiling, "enable\n", &complaint)
               ? 0
               : error_set(error, ERROR_SYSTEM, "%s", text_get(&complaint));
}

static int profile_worker(struct profiling *profiling, struct error *error)
{
    struct arena *arena = profiling->arena;
    const char *directory = profiling->runner->options->host->project_rules.builds_directory;
    if (files_make_directories(directory))
        return error_from_errno(error, "cannot make %s", directory);
    profiling->settings.file = arena_printf(arena, "%s/%s.perf", directory, id_generate().text);
    struct child_outcome outcome =
        sampler_watch(arena, profiling->runner, profiling->measurement,
                      (struct watcher){PROFILED_TIME, attach, profiling});
    if (profiling->perf.pid) {
        LOCAL_TEXT(ignored);
        tell_perf(profiling, "stop\n", &ignored);
        process_finish(&profiling->perf);
        profiling->perf.pid = 0;
    }
    *error = outcome.error;
    char *printed = outcome.state == RUN_DONE
                        ? command_output(arena, perf_script_command(arena, profiling->settings),
                                         NULL, PERF_PATIENCE, profiling->runner->cancel, error)
                        : NULL;
    unlink(profiling->settings.file);
    if (profiling->worker_pid)
        unlink(arena_printf(arena, "/tmp/perf-%d.map", profiling->worker_pid));
    if (printed)
        perf_count_stacks(&profiling->counter, printed);
    return printed ? 0 : -1;
}

static bool has_perf(struct arena *arena, const struct checkout *checkout)
{
    if (!checkout)
        return *command_locate(arena, "perf");
    struct strings folders = sandbox_search_path(arena, &checkout->sandbox);
    FOR_EACH (folder, folders)
        if (access(arena_printf(arena, "%s/perf", *folder), X_OK) == 0)
            return true;
    return false;
}

struct profile *profiler_run(struct runner *runner, struct measurement *measurement)
{
    LOCAL_ARENA(arena);
    const struct run *run = measurement->run;
    if (!has_perf(&arena, measurement->checkout))
        return perf_failure(runner->arena, NULL);
    double iteration_ns = fmax(1, stats_median(run->samples_ns));
    double repeats = ceil(PROFILED_TIME / iteration_ns);
    double cpu_ns = metric_median(metric_find(&arena, "cpu"), run);
    struct profiling profiling = {runner,
                                  measurement,
                                  &arena,
                                  {perf_frequency(cpu_ns * repeats), .with_kernel = true},
                                  .counter.arena = &arena,
                                  .repeats = (int64_t)fmin(repeats, MOST_REPEATS)};
    int (*take)(struct profiling *, struct error *) =
        measurement->checkout ? profile_command : profile_worker;
    struct error error = {0};
    int failed = take(&profiling, &error);
    if (failed && perf_was_refused(error.detail)) {
        profiling.settings.with_kernel = false;
        failed = take(&profiling, &error);
    }
    FOR_EACH (file, profiling.counter.map_files)
        if (!strchr(*file + strlen("/tmp/"), '/'))
            unlink(*file);
    return failed ? perf_failure(runner->arena, error.detail)
                  : perf_profile(runner->arena, &profiling.counter, profiling.settings.with_kernel,
                                 measurement->checkout);
}
