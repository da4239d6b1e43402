#include "os/process.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_withheld(const char *variable)
{
    static const char *const prefixes[] = {"UV_",         "NODE_",         "MALLOC_",
                                           "GOGC=",       "GOMAXPROCS=",   "GODEBUG=",
                                           "GOMEMLIMIT=", "NOTIFY_SOCKET="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(variable, prefixes[i]))
            return true;
    return false;
}

/* The strings are borrowed. */
static char **dup_vector(const json_t *strings, char **inherited)
{
    size_t count = 0;
    while (inherited && inherited[count])
        count++;
    char **vector = xcalloc(count + json_array_size(strings) + 1, sizeof *vector);
    size_t used = 0;
    FOR_EACH_ITEM (string, i, strings)
        vector[used++] = (char *)json_string_value(string);
    for (size_t i = 0; i < count; i++)
        if (!is_withheld(inherited[i]))
            vector[used++] = inherited[i];
    return vector;
}

static int spawn(pid_t *pid, char **arguments, char **environment, const char *directory,
                 const int streams[3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    posix_spawn_file_actions_addchdir_np(&actions, directory);

    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int failure =
        arguments[0] ? posix_spawn(pid, arguments[0], &actions, &attributes, arguments, environment)
                     : EINVAL;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int make_pipe(int *ours, int *theirs, bool we_write)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    *ours = ends[we_write];
    *theirs = ends[!we_write];
    return fcntl(*ours, F_SETFL, O_NONBLOCK);
}

static void close_pipes(struct process *process)
{
    files_close(&process->input);
    files_close(&process->output);
    files_close(&process->errors);
}

int process_start(struct process *process, const json_t *command, const json_t *variables,
                  const char *directory)
{
    *process = (struct process){.input = -1, .output = -1, .errors = -1};
    int streams[3] = {-1, -1, -1};
    char **arguments = dup_vector(command, NULL);
    char **environment = dup_vector(variables, environ);
    bool piped = !make_pipe(&process->input, &streams[0], true) &&
                 !make_pipe(&process->output, &streams[1], false) &&
                 !make_pipe(&process->errors, &streams[2], false);
    int failure = piped ? spawn(&process->pid, arguments, environment, directory, streams) : errno;

    for (int i = 0; i < 3; i++)
        files_close(&streams[i]);
    free(environment);
    free(arguments);
    if (failure)
        close_pipes(process);
    errno = failure;
    return failure ? -1 : 0;
}

bool process_has_exited(const struct process *process)
{
    /* Left unreaped, so that its id cannot be reused before process_finish() signals the group. */
    siginfo_t exit = {0};
    return waitid(P_PID, (id_t)process->pid, &exit, WEXITED | WNOHANG | WNOWAIT) || exit.si_pid;
}

int64_t process_private_bytes(const struct process *process)
{
    char *content = files_dup_content("/proc/%d/statm", process->pid);
    int64_t pages[3] = {0}; /* all, resident, backed by files */
    char *at = content;
    for (size_t i = 0; content && i < COUNT_OF(pages); i++)
        pages[i] = strtoll(at, &at, 10);
    free(content);
    return (pages[1] - pages[2]) * getpagesize();
}

int process_finish(struct process *process)
{
    int status = 0;
    kill(-process->pid, SIGKILL);
    while (wait4(process->pid, &status, 0, &process->usage) < 0 && errno == EINTR)
        continue;
    close_pipes(process);
    return status;
}
