/* What Linux reports about the machine. */

#include "base/clock.h"
#include "os/linux/proc.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The text between `opening` and the next of `closers` in a file, or NULL. */
static const char *excerpt(struct arena *arena, const char *path, const char *opening,
                           const char *closers)
{
    LOCAL_TEXT(content);
    char *start = files_read_small(path, &content) ? NULL : strstr(text_get(&content), opening);
    if (!start)
        return NULL;
    start = arena_strdup(arena, start + strlen(opening));
    return arena_printable(arena, string_trim(strsep(&start, closers)));
}

/* The processors that the affinity and the cpuset leave to this process. */
struct allowed {
    int64_t count;
    size_t first;
};

static struct allowed allowed_processors(void)
{
    cpu_set_t sets[8]; /* one holds 1,024 processors, and a kernel may have 8,192 */
    if (sched_getaffinity(0, sizeof sets, sets))
        return (struct allowed){.count = 1};
    struct allowed allowed = {.count = CPU_COUNT_S(sizeof sets, sets)};
    while (!CPU_ISSET_S(allowed.first, sizeof sets, sets))
        allowed.first++;
    return allowed;
}

int64_t machine_count_processors(void)
{
    return (int64_t)fmin((double)allowed_processors().count,
                         ceil(cpu_quota_measure("").processors));
}

char *machine_dup_boot_id(void)
{
    return files_dup_content("/proc/sys/kernel/random/boot_id");
}

const char machine_processor_paths[] = "/sys/devices/system/cpu " HUGE_PAGES_DIRECTORY;

const char *machine_system(void)
{
    return "linux";
}

struct machine_info machine_describe(struct arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    struct allowed allowed = allowed_processors();
    const char *governor_file = arena_printf(
        arena, "/sys/devices/system/cpu/cpu%zu/cpufreq/scaling_governor", allowed.first);
    return (struct machine_info){
        .os = machine_system(),
        .sync_method = "fsync",
        .cpu = machine_name_processor(arena, ""),
        .architecture = arena_printable(arena, system.machine),
        .cores = allowed.count,
        .cpu_quota = cpu_quota_measure("").processors,
        .memory_bytes = memory_measure("").total,
        .kernel = arena_printable(arena, system.release),
        .governor = excerpt(arena, governor_file, "", "\n"),
        .transparent_huge_pages = excerpt(arena, HUGE_PAGES_MODE_FILE, "[", "]"),
    };
}

const char *usage_obstacle(void)
{
    return NULL;
}

const bool activity_has_cpu = true;

const char *activity_obstacle(void)
{
    return NULL;
}

struct activity activity_of_others(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, STEAL, COLUMNS };
    LOCAL_ARENA(arena);
    char *times = proc_read(&arena, "/proc", "stat");
    const char *paging = proc_read(&arena, "/proc", "vmstat");
    int64_t ticks[COLUMNS] = {0};
    char *at = string_starts_with(times, "cpu ") ? times + strlen("cpu ") : NULL;
    for (int column = 0; at && column < COLUMNS; column++)
        ticks[column] = strtoll(at, &at, 10);
    struct timespec own;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);

    /* Interrupts are left out, because the sample itself causes those of the disk. */
    int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    return (struct activity){
        .cpu_ns = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns - own.tv_sec * SECOND -
                  own.tv_nsec,
        .user_cpu_ns = (ticks[USER] + ticks[NICE]) * tick_ns - usage.ru_utime.tv_sec * SECOND -
                       usage.ru_utime.tv_usec * MICROSECOND,
        .steal_ns = ticks[STEAL] * tick_ns,
        .read_bytes = proc_field(paging, "pgpgin") * KIB,
        .write_bytes = proc_field(paging, "pgpgout") * KIB,
    };
}
