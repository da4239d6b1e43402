/* What Linux reports about a process, and what this one can ask for. */

#include "base/clock.h"
#include "os/linux/proc.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

int64_t process_private_bytes(const struct process *process)
{
    LOCAL_ARENA(arena);
    char *at = proc_read(&arena, "/proc", arena_printf(&arena, "%d/statm", process->pid));
    int64_t pages[3] = {0}; /* all, resident, backed by files */
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        pages[i] = strtoll(at, &at, 10);
    return (pages[1] - pages[2]) * getpagesize();
}

void self_add_io_usage(struct io_usage *sum, enum usage_sign sign)
{
    static int64_t own_reads;
    /* One read and no allocation, so as to disturb the counters as little as possible. */
    char content[512] = {0};
    int fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    sum->storage_unknown |= fd < 0 || read(fd, content, sizeof content - 1) <= 0;
    sum->calls_unknown = sum->storage_unknown;
    files_close(&fd);
    sum->read_calls += sign * (proc_field(content, "syscr") - own_reads++);
    sum->write_calls += sign * proc_field(content, "syscw");
    sum->storage_read_bytes += sign * proc_field(content, "read_bytes");
    sum->storage_write_bytes += sign * proc_field(content, "write_bytes");
}

/* Not ru_maxrss, which would carry the parent's peak through exec. */
int64_t self_peak_resident_bytes(void)
{
    return proc_read_field("/proc/self/status", "VmHWM") * KIB;
}

static void write_setting(const char *path, const char *value)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        files_write_all(fd, value, strlen(value));
    files_close(&fd);
}

int64_t self_reset_peak_resident(void)
{
    write_setting("/proc/self/clear_refs", "5");
    return proc_read_field("/proc/self/status", "VmRSS") * KIB;
}

int self_become_expendable(int parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    write_setting("/proc/self/oom_score_adj", "1000");
    errno = ESRCH;
    return getppid() == parent ? 0 : -1;
}

void self_use_exact_timers(void)
{
    /* By default the kernel may wake a sleeper 50 microseconds late. */
    prctl(PR_SET_TIMERSLACK, 1);
}

void self_sleep_until(int64_t time_ns)
{
    const struct timespec until = {time_ns / SECOND, time_ns % SECOND};
    while (clock_steady_ns() < time_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

const char *self_libc_version(const char **name)
{
    *name = "glibc";
#ifdef __GLIBC__
    return gnu_get_libc_version();
#else
    return NULL;
#endif
}
