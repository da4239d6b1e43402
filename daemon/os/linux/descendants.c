#include "os/linux/descendants.h"

#include "base/clock.h"
#include "base/units.h"
#include "os/linux/proc.h"
#include "os/tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KILL_PATIENCE (10 * SECOND)

struct search {
    struct arena *arena;
    const char *tasks;
    struct descendants *found;
};

/* The kernel lists children by the thread that started them. */
static int add_children(int directory_fd, const char *thread, void *context)
{
    const struct search *search = context;
    char *at =
        proc_read(search->arena, search->tasks, arena_printf(search->arena, "%s/children", thread));
    for (int64_t pid; (pid = strtoll(at, &at, 10)) > 0;)
        LIST_ADD(search->arena, &search->found->pids, pid);
    search->found->threads++;
    return 0;
}

struct descendants descendants_list(struct arena *arena, int64_t max_threads)
{
    struct descendants found = {0};
    struct search search = {arena, "/proc/self/task", &found};
    files_each_entry(AT_FDCWD, search.tasks, add_children, &search);
    found.threads = 0;
    for (size_t i = 0; i < found.pids.count && found.threads <= max_threads; i++) {
        search.tasks = arena_printf(arena, "/proc/%" PRId64 "/task", found.pids.items[i]);
        files_each_entry(AT_FDCWD, search.tasks, add_children, &search);
    }
    return found;
}

static int64_t resident_bytes(int64_t pid)
{
    LOCAL_ARENA(arena);
    char *at = proc_read(&arena, "/proc", arena_printf(&arena, "%" PRId64 "/statm", pid));
    strtoll(at, &at, 10);
    return strtoll(at, NULL, 10) * getpagesize();
}

int64_t descendants_resident_bytes(struct descendants all)
{
    int64_t sum = 0;
    FOR_EACH (pid, all.pids)
        sum += resident_bytes(*pid);
    return sum;
}

int64_t descendants_proportional_bytes(struct descendants all)
{
    int64_t sum = 0;
    FOR_EACH (pid, all.pids) {
        struct short_text path = short_printf("/proc/%" PRId64 "/smaps_rollup", *pid);
        int64_t share = proc_read_field(path.text, "Pss");
        /* A process can hide that file, but not the other. */
        sum += share < 0 ? resident_bytes(*pid) : share * KIB;
    }
    return sum;
}

void self_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_DUMPABLE, 0);
}

/* Returns whether a child is left. */
static bool reap_ended(void)
{
    pid_t pid;
    while ((pid = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
        continue;
    return pid == 0;
}

bool self_kill_descendants(void)
{
    bool any = reap_ended();
    for (int64_t began = clock_steady_ns(), waited = 0; reap_ended() && waited < KILL_PATIENCE;
         waited = clock_steady_ns() - began) {
        LOCAL_ARENA(arena);
        struct descendants all = descendants_list(&arena, INT64_MAX);
        /* An id may have been given to a stranger meanwhile, but only after all others were. */
        FOR_EACH (pid, all.pids)
            kill((pid_t)*pid, SIGKILL);
        self_sleep_until(clock_steady_ns() + waited / 8 + 50 * MICROSECOND);
    }
    return any;
}
