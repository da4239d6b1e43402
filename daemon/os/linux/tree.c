#include "os/tree.h"

#include "base/clock.h"
#include "os/linux/descendants.h"
#include "os/linux/proc.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

/* A look costs some tens of microseconds for each thread of the tree. */
#define LOOK_INTERVAL (25 * MILLISECOND)
/* For the costly look at page tables. */
#define CLOSER_LOOK_INTERVAL SECOND

enum { USAGE_BLOCK = 512, CANNOT_EXECUTE = 127 };

struct watch {
    const struct tree_limits *limits;
    struct tree_outcome *outcome;
    int output_fd;
    int streams[2]; /* its standard output, and its standard error if that is kept apart */
    int64_t printed_bytes;
    int64_t free_bytes; /* of the file system, at the last look */
    int64_t room_bytes; /* how much more it may fill up before the folders are measured */
    int64_t measured_resident_bytes;
    int64_t measured_ns;
};

static int64_t free_bytes(const struct tree_limits *limits)
{
    struct statvfs space;
    return statvfs(limits->folders.items[0], &space) ? 0
                                                     : (int64_t)(space.f_bfree * space.f_frsize);
}

/* Measuring the folders is costly, and free space is cheap to read. Only its falls count, so
 * what another program deletes can hide no more than was written since the last look. */
static bool may_be_out_of_room(struct watch *watch)
{
    int64_t before = watch->free_bytes;
    watch->free_bytes = free_bytes(watch->limits);
    watch->room_bytes -= larger(0, before - watch->free_bytes);
    return watch->room_bytes < 0;
}

static void look_at_disk(struct watch *watch)
{
    int64_t room = watch->limits->disk_bytes;
    FOR_EACH (folder, watch->limits->folders)
        room -= smaller(files_tree_bytes(*folder), watch->limits->disk_bytes + 1);
    watch->room_bytes = room;
    if (room < 0)
        watch->outcome->passed = TREE_DISK;
}

/* In a sandbox, /dev is its only file system in memory. */
static int64_t shared_memory_bytes(const struct tree_limits *limits)
{
    struct statvfs space;
    if (!limits->in_sandbox || statvfs("/dev", &space))
        return 0;
    return (int64_t)((space.f_blocks - space.f_bfree) * space.f_frsize);
}

static void look_at_memory(struct watch *watch, struct descendants all)
{
    struct tree_outcome *outcome = watch->outcome;
    int64_t bytes = descendants_resident_bytes(all);
    if (all.pids.count > 1) {
        int64_t before = watch->measured_resident_bytes;
        bool is_due = bytes > before + before / 16 ||
                      clock_steady_ns() > watch->measured_ns + CLOSER_LOOK_INTERVAL;
        if (is_due && bytes > outcome->peak_bytes) {
            watch->measured_resident_bytes = bytes;
            watch->measured_ns = clock_steady_ns();
            bytes = descendants_proportional_bytes(all);
        } else {
            bytes = 0;
        }
    }
    outcome->peak_bytes = larger(outcome->peak_bytes, bytes);
    if (larger(bytes, shared_memory_bytes(watch->limits)) > watch->limits->memory_bytes)
        outcome->passed = TREE_MEMORY;
}

static void look(struct watch *watch)
{
    LOCAL_ARENA(arena);
    struct descendants all = descendants_list(&arena, watch->limits->processes);
    if (all.threads > watch->limits->processes) {
        watch->outcome->passed = TREE_PROCESSES;
        return;
    }
    look_at_memory(watch, all);
    if (may_be_out_of_room(watch))
        look_at_disk(watch);
}

static void keep_tail(char *tail, char *bytes, size_t length)
{
    size_t added = (size_t)smaller((int64_t)length, TREE_TAIL_SIZE);
    size_t kept = (size_t)smaller((int64_t)strlen(tail), TREE_TAIL_SIZE - (int64_t)added);
    memmove(tail, tail + strlen(tail) - kept, kept);
    memcpy(tail + kept, bytes + length - added, added);
    for (char *zero; (zero = memchr(tail + kept, 0, added));)
        *zero = ' ';
    tail[kept + added] = '\0';
}

/* Returns whether there was anything. */
static bool receive(struct watch *watch, size_t stream)
{
    static char block[64 * KIB];
    size_t got = process_receive(&watch->streams[stream], block, sizeof block);
    keep_tail(watch->outcome->tail, block, got);
    watch->printed_bytes += (int64_t)got;
    if (watch->printed_bytes > watch->limits->output_bytes)
        watch->outcome->passed = TREE_OUTPUT;
    else if (!stream && watch->output_fd >= 0 && files_write_all(watch->output_fd, block, got))
        watch->outcome->passed = TREE_DISK;
    return got;
}

static void limit_self(int resource, int64_t most)
{
    setrlimit(resource, &(struct rlimit){(rlim_t)most, (rlim_t)most});
}

/* The child starts the clock, so that copying this process is not on it. vfork() would be quicker,
 * but the kernel would then count our memory in the command's peak. */
static _Noreturn void become(const struct tree_command *command, const struct tree_limits *limits,
                             const int streams[2], int64_t *began_ns)
{
    LOCAL_ARENA(arena);
    struct strings arguments = {command->arguments.items, command->arguments.count, 0};
    struct strings variables = {command->variables.items, command->variables.count, 0};
    LIST_ADD(&arena, &arguments, NULL);
    LIST_ADD(&arena, &variables, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(streams[0], STDOUT_FILENO);
    dup2(streams[1], STDERR_FILENO);
    setpgid(0, 0);
    limit_self(RLIMIT_CORE, 0);
    limit_self(RLIMIT_FSIZE, limits->disk_bytes);
    /* This bounds what starts between two looks. Without a sandbox it would count all the user's.
     */
    if (limits->in_sandbox)
        limit_self(RLIMIT_NPROC, 2 * limits->processes);
    signal(SIGXFSZ, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    *began_ns = clock_steady_ns();
    execve(arguments.items[0], (char **)arguments.items, (char **)variables.items);
    const char *cause = arena_printf(&arena, "%s: %s\n", arguments.items[0], strerror(errno));
    files_write_all(STDERR_FILENO, cause, strlen(cause));
    _exit(CANNOT_EXECUTE);
}

/* Reaps what has ended. Returns whether the first process was among that. */
static bool reap(struct tree_outcome *outcome, int first)
{
    int status;
    struct rusage usage;
    for (int pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        outcome->peak_bytes = larger(outcome->peak_bytes, usage.ru_maxrss * KIB);
        if (pid != first)
            continue;
        outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        outcome->code = outcome->signal ? 0 : WEXITSTATUS(status);
        return true;
    }
    return false;
}

/* Returns the time at which the first process ended, or a limit was passed. */
static int64_t follow(struct watch *watch, int first, int signals_fd)
{
    int64_t now = clock_steady_ns();
    int64_t deadline_ns = now + watch->limits->time_ns;
    for (int64_t look_ns = now + LOOK_INTERVAL; !watch->outcome->passed;) {
        struct pollfd watched[] = {{watch->streams[0], POLLIN, 0},
                                   {watch->streams[1], POLLIN, 0},
                                   {signals_fd, POLLIN, 0}};
        int64_t wait_ns = larger(0, smaller(look_ns, deadline_ns) - clock_steady_ns());
        poll(watched, COUNT_OF(watched), (int)divide_up(wait_ns, MILLISECOND));
        now = clock_steady_ns();
        struct signalfd_siginfo ended;
        if (watched[2].revents && read(signals_fd, &ended, sizeof ended) > 0 &&
            reap(watch->outcome, first))
            break;
        for (size_t i = 0; i < COUNT_OF(watch->streams); i++)
            if (watched[i].revents)
                receive(watch, i);
        if (now >= deadline_ns) {
            watch->outcome->passed = TREE_TIME;
        } else if (now >= look_ns) {
            look(watch);
            look_ns = clock_steady_ns() + LOOK_INTERVAL;
        }
    }
    return now;
}

static void add_usage(struct tree_outcome *outcome, enum usage_sign sign)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    cpu_usage_add(&outcome->cpu, &usage, sign);
    outcome->read_bytes += sign * usage.ru_inblock * USAGE_BLOCK;
    outcome->write_bytes += sign * usage.ru_oublock * USAGE_BLOCK;
}

static void settle(struct watch *watch)
{
    struct tree_outcome *outcome = watch->outcome;
    /* From the first process of a namespace, this reaches all its others at once. */
    bool left =
        watch->limits->in_sandbox && getpid() == 1 && !reap(outcome, 0) && kill(-1, SIGKILL) == 0;
    outcome->left_processes = self_kill_descendants() || left;
    add_usage(outcome, USAGE_STOP);
    for (size_t i = 0; i < COUNT_OF(watch->streams); i++)
        while (receive(watch, i) && outcome->passed != TREE_OUTPUT)
            continue;
    if (outcome->passed)
        return;
    if (outcome->peak_bytes > watch->limits->memory_bytes)
        outcome->passed = TREE_MEMORY;
    else if (outcome->signal == SIGXFSZ)
        outcome->passed = TREE_DISK;
    else if (outcome->code || may_be_out_of_room(watch) ||
             outcome->write_bytes > watch->limits->disk_bytes - watch->limits->used_bytes)
        look_at_disk(watch);
}

static int open_stream(int *ours, int *theirs)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    *ours = ends[0];
    *theirs = ends[1];
    fcntl(*ours, F_SETPIPE_SZ, (int)MIB);
    return fcntl(*ours, F_SETFL, O_NONBLOCK);
}

const char *tree_obstacle(void)
{
    return NULL;
}

int tree_run(const struct tree_command *command, const struct tree_limits *limits,
             struct tree_outcome *outcome)
{
    *outcome = (struct tree_outcome){0};
    struct watch watch = {limits,
                          outcome,
                          command->output_fd,
                          .streams = {-1, -1},
                          .free_bytes = free_bytes(limits),
                          .room_bytes = limits->disk_bytes - limits->used_bytes};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int signals_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    int64_t *began_ns =
        mmap(NULL, sizeof *began_ns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1};
    bool apart = command->output_fd >= 0;
    bool ready = signals_fd >= 0 && began_ns != MAP_FAILED &&
                 !open_stream(&watch.streams[0], &ends[0]) &&
                 !(apart && open_stream(&watch.streams[1], &ends[1]));
    add_usage(outcome, USAGE_START);
    int pid = ready ? fork() : -1;
    if (pid == 0)
        become(command, limits, (int[]){ends[0], ends[apart]}, began_ns);
    /* Our ends stay open, so that the command's exit wakes us once and not twice. */
    if (pid > 0) {
        int64_t ended_ns = follow(&watch, pid, signals_fd);
        outcome->elapsed_ns = ended_ns - *began_ns;
        settle(&watch);
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        files_close(&ends[i]);
        files_close(&watch.streams[i]);
    }
    files_close(&signals_fd);
    if (began_ns != MAP_FAILED)
        munmap(began_ns, sizeof *began_ns);
    return pid > 0 ? 0 : -1;
}

struct strings tree_match_paths(struct arena *arena, const char *pattern)
{
    struct strings paths = {0};
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_ADD(arena, &paths, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}
