/* Runs a project's commands and times one of them. It is inside the sandbox, so that the start of
 * that is off the clock. */

#include "base/clock.h"
#include "base/units.h"
#include "os/tree.h"
#include "worker/work.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHELL "/bin/sh"
/* What may stand in a command that is only a program and its arguments. */
#define PLAIN_MARKS " \t_-+./:,=@%"
#define MAX_OUTPUT (64 * MIB)

enum { MAX_PROCESSES = 2048, BYTES_IN_MESSAGE = 400 };

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* A script without a line that names its interpreter can be started only by a shell. */
static bool starts_by_itself(const char *path)
{
    char start[2] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool known = fd >= 0 && read(fd, start, sizeof start) > 0 &&
                 (memcmp(start, "#!", 2) == 0 || memcmp(start, "\177E", 2) == 0);
    files_close(&fd);
    return known;
}

/* A shell takes about as long to start as a small program, so it is left out where it would only
 * split the words. */
static struct strings arguments_of(struct arena *arena, const char *text)
{
    struct strings words = {0};
    bool plain = true;
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr(PLAIN_MARKS, *at);
    for (char *rest = arena_strdup(arena, text), *word; plain && (word = strsep(&rest, " \t"));)
        if (*word)
            LIST_ADD(arena, &words, word);
    if (words.count && !strchr(words.items[0], '/'))
        words.items[0] = command_locate(arena, words.items[0]);
    if (words.count && is_program(words.items[0]) && starts_by_itself(words.items[0]))
        return words;
    words.count = 0;
    strings_append(arena, &words, STRINGS(SHELL, "-c", text));
    return words;
}

static const char *cause_of(struct arena *arena, const struct command_request *request,
                            const struct tree_outcome *outcome)
{
    switch (outcome->passed) {
    case TREE_TIME:
        return arena_printf(arena, "took longer than the timeout of %s",
                            units_duration_exact(request->timeout_ns).text);
    case TREE_MEMORY:
        return arena_printf(arena, "went past its memory_limit of %s",
                            units_size((double)request->memory_limit).text);
    case TREE_PROCESSES:
        return arena_printf(arena, "went past the limit of %d processes and threads",
                            MAX_PROCESSES);
    case TREE_DISK:
        return arena_printf(arena,
                            "went past the limit of %s on the disk (--build-quota), or made "
                            "folders that cannot be measured",
                            units_size((double)request->disk_limit).text);
    case TREE_OUTPUT:
        return arena_printf(arena, "printed more than %s; send its output to /dev/null",
                            units_size(MAX_OUTPUT).text);
    default:
        if (outcome->signal)
            return arena_printf(arena, "died of signal %d (%s)", outcome->signal,
                                strsignal(outcome->signal));
        return outcome->code ? arena_printf(arena, "exited with status %d", outcome->code) : NULL;
    }
}

static _Noreturn void fail(struct arena *arena, const char *name, const char *cause,
                           struct tree_outcome *outcome)
{
    struct strings lines = output_last_lines(arena, outcome->tail);
    const char *end = strings_join(arena, lines, " | ");
    size_t cut = (size_t)larger(0, (int64_t)strlen(end) - BYTES_IN_MESSAGE);
    enum run_state state = outcome->passed == TREE_TIME     ? RUN_TIMEOUT
                           : outcome->passed == TREE_MEMORY ? RUN_OOM
                                                            : RUN_FAILED;
    const char *opening = !*end ? "" : cut ? ": ..." : ": ";
    protocol_fail_with_output(
        state, arena_printf(arena, "%s %s%s%s", name, cause, opening, end + cut), lines);
}

/* It does not return when the command fails. */
static struct tree_outcome perform(const struct command_request *request, const char *name,
                                   const char *text, const char *printed)
{
    struct tree_outcome outcome = {0};
    if (!text)
        return outcome;
    LOCAL_ARENA(arena);
    struct tree_limits limits = {
        request->timeout_ns, request->memory_limit, MAX_PROCESSES,      request->disk_limit,
        MAX_OUTPUT,          request->folders,      request->disk_used, request->in_sandbox};
    struct tree_command command = {arguments_of(&arena, text), request->variables, -1};
    if (printed)
        command.output_fd = (int)protocol_check(
            or_errno(open(printed, O_WRONLY | O_TRUNC | O_CLOEXEC)), "open", printed);
    protocol_check(or_errno(tree_run(&command, &limits, &outcome)), "start", name);
    files_close(&command.output_fd);
    const char *cause = cause_of(&arena, request, &outcome);
    if (cause)
        fail(&arena, name, cause, &outcome);
    return outcome;
}

static struct tree_outcome iterate(const struct command_request *request, bool pause)
{
    const struct benchmark *benchmark = &request->benchmark;
    perform(request, request->is_build ? "unpacking the source" : "`prepare`", benchmark->prepare,
            NULL);
    if (pause)
        protocol_pause();
    struct tree_outcome outcome = perform(request, request->is_build ? "the build" : "the command",
                                          benchmark->run, request->printed);
    perform(request, "`check`", benchmark->check, NULL);
    return outcome;
}

static void enter(const struct command_request *request)
{
    if (!request || !request->directory || !request->folders.count)
        protocol_fail(RUN_FAILED, "the request has no command");
    protocol_check(or_errno(chdir(request->directory)), "enter", request->directory);
    FOR_EACH (variable, request->variables)
        if (string_starts_with(*variable, "PATH="))
            setenv("PATH", *variable + strlen("PATH="), 1);
    self_adopt_orphans();
}

static void take_sample(struct work *work, struct sample *sample)
{
    const struct sample_request *request = work->request;
    enter(request->command);
    int64_t until = clock_steady_ns() + request->warmup_ns;
    for (int64_t i = 0; i < request->warmup_iterations || clock_steady_ns() < until; i++)
        iterate(request->command, false);

    struct tree_outcome sum = {0};
    sample->iterations = 0;
    do {
        struct tree_outcome one = iterate(request->command, request->pause && !sample->iterations);
        sum.elapsed_ns += one.elapsed_ns;
        sum.read_bytes += one.read_bytes;
        sum.write_bytes += one.write_bytes;
        sum.peak_bytes = larger(sum.peak_bytes, one.peak_bytes);
        sum.left_processes |= one.left_processes;
        sum.cpu = (struct cpu_usage){sum.cpu.user_ns + one.cpu.user_ns,
                                     sum.cpu.system_ns + one.cpu.system_ns,
                                     sum.cpu.minor_faults + one.cpu.minor_faults,
                                     sum.cpu.major_faults + one.cpu.major_faults,
                                     sum.cpu.voluntary_switches + one.cpu.voluntary_switches,
                                     sum.cpu.involuntary_switches + one.cpu.involuntary_switches,
                                     false};
        sample->iterations++;
    } while (sum.elapsed_ns < request->min_duration_ns);

    sample->verified = request->mode == REQUEST_CHECK;
    sample->elapsed_ns = (double)sum.elapsed_ns;
    sample->bytes = 0;
    sample->operations = sample->iterations;
    sample->peak_rss_bytes = (double)sum.peak_bytes;
    sample_add_cpu_usage(work->arena, sample, sum.cpu);
    figures_set(work->arena, &sample->counters, "storage_read_bytes", (double)sum.read_bytes);
    figures_set(work->arena, &sample->counters, "storage_write_bytes", (double)sum.write_bytes);
    if (sum.left_processes)
        LIST_ADD(work->arena, &sample->warnings,
                 "the command left processes running. They were killed, and the time does not "
                 "include their work; end it with `wait`");
}

static const struct strategy process_strategy = {.name = "process"};

const struct native_workload command_native = {
    .name = "command",
    .strategies = (const struct strategy *const[]){&process_strategy, NULL},
    .take_sample = take_sample,
};
