/* What starting a program involves on every system, and running a short one to its end. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <string.h>

#define MAX_OUTPUT (64 * MIB)

enum { EXIT_POLL_MS = 2 };

bool process_inherits(const char *variable)
{
    static const char *const withheld[] = {
        "UV_", "NODE_", "BUN_", "DENO_", "PYTHON", "MALLOC_",
        "GOGC=", "GOMAXPROCS=", "GODEBUG=", "GOMEMLIMIT=", "NOTIFY_SOCKET=",
        /* A hook of git sets these for a repository of its own. */
        "GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_OBJECT_DIRECTORY=",
        /* These would hide our jobs and nodes from Slurm's commands, or keep sbatch waiting. */
        "SQUEUE_", "SCANCEL_", "SINFO_", "SBATCH_CLUSTERS=", "SBATCH_ARRAY_INX=", "SBATCH_WAIT="};
    for (size_t i = 0; i < COUNT_OF(withheld); i++)
        if (string_starts_with(variable, withheld[i]))
            return false;
    return true;
}

int command_capture(struct text *output, struct strings arguments, const char *input,
                    int64_t timeout_ns, const struct cancel_token *cancel, struct error *error)
{
    LOCAL_ARENA(arena);
    const char *name = arguments.items[0];
    struct strings command = {0};
    FOR_EACH (word, arguments)
        LIST_ADD(&arena, &command, command.count ? *word : command_locate(&arena, name));
    struct process process;
    if (process_start(&process, command, (struct strings){0}, "/"))
        return error_from_errno(error, "cannot run %s", name);
    /* It fits the pipe; a command that does not read it reports its own error. */
    if (input)
        process_send(&process, input, strlen(input));
    files_close(&process.input);

    struct text complaint = {0};
    bool ended;
    for (int64_t deadline_ns = clock_steady_ns() + timeout_ns;;) {
        bool silent = process.output < 0 && process.errors < 0;
        int64_t left_ms = (deadline_ns - clock_steady_ns()) / MILLISECOND;
        ended = silent && process_has_exited(&process);
        if (ended || left_ms <= 0 || cancel_due(cancel) ||
            output->length + complaint.length > MAX_OUTPUT)
            break;
        process_await(&process, false, cancel, silent ? EXIT_POLL_MS : (int)left_ms);
        char block[4096];
        text_append(output, block, process_receive(&process.output, block, sizeof block));
        text_append(&complaint, block, process_receive(&process.errors, block, sizeof block));
    }
    struct process_exit exit = process_finish(&process);
    const char *said = string_trim(arena_take_text(&arena, &complaint));
    if (!ended)
        return error_set(error, ERROR_BUSY, "%s did not answer in time", name);
    return exit.code || exit.signal ? error_set(error, ERROR_INVALID, "%s", *said ? said : name)
                                    : 0;
}

char *command_output(struct arena *arena, struct strings arguments, const char *input,
                     int64_t timeout_ns, const struct cancel_token *cancel, struct error *error)
{
    LOCAL_TEXT(output);
    return command_capture(&output, arguments, input, timeout_ns, cancel, error)
               ? NULL
               : arena_take_text(arena, &output);
}
