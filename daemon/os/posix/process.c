/* Child processes, and what POSIX offers for this one. */

#include "base/clock.h"
#include "os/os.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#define REAP_PATIENCE (10 * SECOND)

enum { USAGE_BLOCK = 512 }; /* the unit of I/O in struct rusage */

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it. */

const bool process_needs_launcher = true;
const int64_t cpu_time_step_ns = 0;

static char **to_vector(struct arena *arena, struct strings strings, char **inherited)
{
    struct strings vector = {.items = strings.items, .count = strings.count}; /* adding copies it */
    for (; inherited && *inherited; inherited++)
        if (process_inherits(*inherited))
            LIST_ADD(arena, &vector, *inherited);
    LIST_ADD(arena, &vector, NULL);
    return (char **)vector.items;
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

static void close_pipes(struct process *process)
{
    files_close(&process->input);
    files_close(&process->output);
    files_close(&process->errors);
}

int process_start(struct process *process, struct strings command, struct strings variables,
                  const char *directory)
{
    int in[2] = {-1, -1};
    int out[2] = {-1, -1};
    int errors[2] = {-1, -1};
    int failure = -uv_pipe(in, 0, UV_NONBLOCK_PIPE);
    failure = failure ? failure : -uv_pipe(out, UV_NONBLOCK_PIPE, 0);
    failure = failure ? failure : -uv_pipe(errors, UV_NONBLOCK_PIPE, 0);
    *process = (struct process){.input = in[1], .output = out[0], .errors = errors[0]};
    int streams[3] = {in[0], out[1], errors[1]};
    LOCAL_ARENA(arena);
    if (!failure)
        failure = spawn(&process->pid, to_vector(&arena, command, NULL),
                        to_vector(&arena, variables, environ), directory, streams);
    for (int i = 0; i < 3; i++)
        files_close(&streams[i]);
    if (failure)
        close_pipes(process);
    errno = failure;
    return failure ? -1 : 0;
}

void process_await(const struct process *process, bool sending, const struct cancel_token *cancel,
                   int milliseconds)
{
    struct pollfd watched[] = {
        {.fd = process->output, .events = POLLIN},
        {.fd = process->errors, .events = POLLIN},
        {.fd = sending ? process->input : -1, .events = POLLOUT},
        {.fd = cancel ? cancel->fd : -1, .events = POLLIN},
    };
    poll(watched, COUNT_OF(watched), milliseconds);
}

size_t process_send(struct process *process, const void *bytes, size_t length)
{
    ssize_t sent = write(process->input, bytes, length);
    if (sent < 0)
        return errno == EPIPE ? length : 0;
    return (size_t)sent;
}

size_t process_receive(int *stream, void *bytes, size_t size)
{
    ssize_t got = *stream < 0 ? 0 : read(*stream, bytes, size);
    if (!got || (got < 0 && errno != EAGAIN && errno != EINTR))
        files_close(stream);
    return got < 0 ? 0 : (size_t)got;
}

bool process_has_exited(const struct process *process)
{
    /* Left unreaped, so that its id cannot be reused before process_finish() signals the group. */
    siginfo_t exit = {0};
    return waitid(P_PID, (id_t)process->pid, &exit, WEXITED | WNOHANG | WNOWAIT) || exit.si_pid;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

static void *reap_later(void *pid)
{
    waitpid(*(int *)pid, NULL, 0);
    free(pid);
    return NULL;
}

/* Returns false when the process outlasts the wait. A thread then reaps it. */
static bool reap(int pid, int *status, struct rusage *usage)
{
    for (int64_t began = clock_steady_ns(), waited = 0; waited < REAP_PATIENCE;
         waited = clock_steady_ns() - began) {
        if (wait4(pid, status, WNOHANG, usage))
            return true;
        self_sleep_until(began + waited + waited / 8 + 20 * MICROSECOND);
    }
    int *copy = xmalloc(sizeof *copy);
    *copy = pid;
    pthread_t thread;
    if (pthread_create(&thread, NULL, reap_later, copy))
        free(copy);
    else
        pthread_detach(thread);
    return false;
}

struct process_exit process_finish(struct process *process)
{
    int status = 0;
    struct rusage usage = {0};
    kill(-process->pid, SIGKILL);
    bool stuck = !reap(process->pid, &status, &usage);
    close_pipes(process);
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (struct process_exit){
        .code = number ? 0 : WEXITSTATUS(status),
        .signal = number,
        .killed = number == SIGKILL,
        .terminated = number == SIGTERM,
        .stuck = stuck,
        .cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime),
        .user_cpu_ns = nanoseconds(usage.ru_utime),
        .read_bytes = usage.ru_inblock * USAGE_BLOCK,
        .write_bytes = usage.ru_oublock * USAGE_BLOCK,
    };
}

const char *command_locate(struct arena *arena, const char *program)
{
    if (*program == '/')
        return access(program, X_OK) == 0 ? program : "";
    const char *path = getenv("PATH");
    for (char *rest = arena_strdup(arena, path ? path : "/usr/local/bin:/usr/bin"); rest;) {
        const char *candidate = arena_printf(arena, "%s/%s", strsep(&rest, ":"), program);
        if (*candidate == '/' && access(candidate, X_OK) == 0)
            return candidate;
    }
    return "";
}

void self_set_up_daemon(void)
{
    /* A closed standard stream would be handed out again as the database or a pipe. */
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    files_close(&fd);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then an error like a full disk */
    signal(SIGCHLD, SIG_DFL);
}

void cpu_usage_add(struct cpu_usage *sum, const struct rusage *usage, enum usage_sign sign)
{
    sum->user_ns += sign * nanoseconds(usage->ru_utime);
    sum->system_ns += sign * nanoseconds(usage->ru_stime);
    sum->minor_faults += sign * usage->ru_minflt;
    sum->major_faults += sign * usage->ru_majflt;
    sum->voluntary_switches += sign * usage->ru_nvcsw;
    sum->involuntary_switches += sign * usage->ru_nivcsw;
}

void self_add_cpu_usage(struct cpu_usage *sum, enum usage_sign sign)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    cpu_usage_add(sum, &usage, sign);
}
