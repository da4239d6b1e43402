#include "os/command.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "os/files.h"
#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT (16 * MIB)

enum { EXIT_POLL_MS = 2 };

json_t *command_locate(const char *program)
{
    json_t *found = NULL;
    const char *path = getenv("PATH");
    char *directories = xstrdup(path ? path : "/usr/local/bin:/usr/bin");
    for (char *rest = directories; rest && !found;) {
        char *candidate = xasprintf("%s/%s", strsep(&rest, ":"), program);
        if (*candidate == '/' && access(candidate, X_OK) == 0)
            found = json_string(candidate);
        free(candidate);
    }
    free(directories);
    return found ? found : json_string("");
}

static void read_some(int *fd, struct text *text)
{
    char block[4096];
    ssize_t got = *fd < 0 ? 0 : read(*fd, block, sizeof block);
    if (got > 0)
        text_append(text, block, (size_t)got);
    else if (!got || errno != EAGAIN)
        files_close(fd);
}

/* False when it had to be given up. */
static bool collect(struct process *process, struct text *output, struct text *complaint,
                    int64_t deadline_ns, const struct cancel_token *cancel)
{
    for (;;) {
        bool silent = process->output < 0 && process->errors < 0;
        int64_t left_ms = (deadline_ns - clock_steady_ns()) / MILLISECOND;
        if (silent && process_has_exited(process))
            return true;
        if (left_ms <= 0 || cancel_due(cancel) || output->length + complaint->length > MAX_OUTPUT)
            return false;
        struct pollfd watched[] = {{process->output, POLLIN, 0},
                                   {process->errors, POLLIN, 0},
                                   {cancel ? cancel->fd : -1, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), silent ? EXIT_POLL_MS : (int)left_ms);
        read_some(&process->output, output);
        read_some(&process->errors, complaint);
    }
}

static char *dup_output(struct process *process, const char *name, int64_t timeout_ns,
                        const struct cancel_token *cancel, struct error *error)
{
    struct text output = {0};
    struct text complaint = {0};
    bool ended = collect(process, &output, &complaint, clock_steady_ns() + timeout_ns, cancel);
    int status = process_finish(process);
    char *said = text_release(&complaint);
    if (!ended)
        error_set(error, ERROR_BUSY, "%s did not answer in time", name);
    else if (status)
        error_set(error, ERROR_INVALID, "%s", *string_trim(said) ? string_trim(said) : name);
    free(said);
    if (ended && !status)
        return text_release(&output);
    text_fini(&output);
    return NULL;
}

char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error)
{
    char *name = xstrdup(json_string_value(json_array_get(arguments, 0)));
    json_array_set_new(arguments, 0, command_locate(name));
    struct process process;
    char *output = NULL;
    if (process_start(&process, arguments, NULL, "/")) {
        error_from_errno(error, "cannot run %s", name);
    } else {
        /* It fits the pipe; a command that does not read it has its own complaint. */
        if (input)
            files_write_all(process.input, input, strlen(input));
        files_close(&process.input);
        output = dup_output(&process, name, timeout_ns, cancel, error);
    }
    json_decref(arguments);
    free(name);
    return output;
}
