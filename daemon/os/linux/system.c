/* What Linux reports about the machine, its memory and a process, and what a process can ask for.
 */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <ctype.h>
#include <fcntl.h>
#include <malloc.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

#define HUGE_PAGES_MODE_FILE "/sys/kernel/mm/transparent_hugepage/enabled"

/* The number after `name` at the start of a line, as /proc writes them; -1 when absent. */
static int64_t parse_field(const char *content, const char *name)
{
    size_t length = strlen(name);
    for (const char *line = content; line && *line;) {
        if (strncmp(line, name, length) == 0 && (line[length] == ':' || line[length] == ' '))
            return strtoll(line + length + 1, NULL, 10);
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }
    return -1;
}

static int64_t read_field(const char *path, const char *name)
{
    char *content = files_dup_content("%s", path);
    int64_t value = parse_field(content, name);
    free(content);
    return value;
}

/* The text between `opening` and the next of `closers` in a file, or NULL. */
static const char *excerpt(struct arena *arena, const char *path, const char *opening,
                           const char *closers)
{
    char *content = files_dup_content("%s", path);
    char *start = content ? strstr(content, opening) : NULL;
    if (start) {
        start += strlen(opening);
        start[strcspn(start, closers)] = '\0';
    }
    const char *text = arena_printable(arena, start ? string_trim(start) : NULL);
    free(content);
    return text;
}

int64_t machine_count_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

char *machine_dup_boot_id(void)
{
    return files_dup_content("/proc/sys/kernel/random/boot_id");
}

struct machine_info machine_describe(struct arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    return (struct machine_info){
        .cpu = excerpt(arena, "/proc/cpuinfo", "model name\t:", "\n"),
        .architecture = arena_printable(arena, system.machine),
        .cores = machine_count_processors(),
        .memory_bytes = memory_measure("").total,
        .kernel = arena_printable(arena, system.release),
        .governor =
            excerpt(arena, "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "", "\n"),
        .transparent_huge_pages = excerpt(arena, HUGE_PAGES_MODE_FILE, "[", "]"),
    };
}

static bool lies_under(const char *path, const char *mount)
{
    size_t length = strlen(mount);
    return string_starts_with(path, mount) && (length == 1 || !path[length] || path[length] == '/');
}

static void find_mount(struct arena *arena, struct disk_info *disk, const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return;
    struct mntent entry;
    char line[8192];
    /* Mounts are listed in order, and a later one hides what was there. */
    for (size_t longest = 0; getmntent_r(table, &entry, line, sizeof line);) {
        if (!lies_under(path, entry.mnt_dir) || strlen(entry.mnt_dir) < longest)
            continue;
        longest = strlen(entry.mnt_dir);
        disk->mount = arena_printable(arena, entry.mnt_dir);
        disk->file_system = arena_printable(arena, entry.mnt_type);
        disk->device = arena_printable(arena, entry.mnt_fsname);
        disk->mount_options = arena_printable(arena, entry.mnt_opts);
    }
    endmntent(table);
}

static const char *device_model(struct arena *arena, dev_t device)
{
    const char *folder = arena_printf(arena, "/sys/dev/block/%u:%u", major(device), minor(device));
    const char *model = excerpt(arena, arena_printf(arena, "%s/device/model", folder), "", "");
    /* A partition's model is that of its disk. */
    return model ? model
                 : excerpt(arena, arena_printf(arena, "%s/../device/model", folder), "", "");
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    static const char *const remote[] = {"nfs",  "cifs",   "smb", "9p",    "ceph",    "lustre",
                                         "gpfs", "beegfs", "afs", "fuse.", "virtiofs"};
    struct disk_info disk = {0};
    char *path = realpath(directory, NULL);
    struct stat status;
    if (path && stat(path, &status) == 0) {
        find_mount(arena, &disk, path);
        disk.model = device_model(arena, status.st_dev);
    }
    free(path);
    for (size_t i = 0; disk.file_system && i < COUNT_OF(remote); i++)
        disk.remote |= string_starts_with(disk.file_system, remote[i]);
    disk.in_memory = string_is(disk.file_system, "tmpfs") || string_is(disk.file_system, "ramfs");
    return disk;
}

struct activity activity_of_others(void)
{
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, STEAL, COLUMNS };
    char *times = files_dup_content("/proc/stat");
    char *paging = files_dup_content("/proc/vmstat");
    int64_t ticks[COLUMNS] = {0};
    char *at = times && string_starts_with(times, "cpu ") ? times + strlen("cpu ") : NULL;
    for (int column = 0; at && column < COLUMNS; column++)
        ticks[column] = strtoll(at, &at, 10);
    struct timespec own;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);

    /* Interrupts are left out, because the sample itself causes those of the disk. */
    int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    struct activity activity = {
        .cpu_ns = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns - own.tv_sec * SECOND -
                  own.tv_nsec,
        .steal_ns = ticks[STEAL] * tick_ns,
        .io_bytes = (parse_field(paging, "pgpgin") + parse_field(paging, "pgpgout")) * KIB,
    };
    free(paging);
    free(times);
    return activity;
}

struct cgroup_files {
    const char *line_marker; /* in /proc/self/cgroup, before the group's path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *cache_fields[2];
};

static const struct cgroup_files cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file", "inactive_file"}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file", "total_inactive_file"}},
};

/* -1 for a missing file, and for "max". */
static int64_t read_number(const char *directory, const char *name)
{
    char *content = files_dup_content("%s/%s", directory, name);
    int64_t number = content && isdigit((unsigned char)*content) ? strtoll(content, NULL, 10) : -1;
    free(content);
    return number;
}

static void apply_group(struct memory *memory, const struct cgroup_files *files,
                        const char *directory)
{
    int64_t limit = read_number(directory, files->limit);
    if (limit < 0)
        return;
    int64_t used = larger(0, read_number(directory, files->usage));
    char *statistics = files_dup_content("%s/memory.stat", directory);
    for (size_t i = 0; i < COUNT_OF(files->cache_fields); i++)
        used -= larger(0, parse_field(statistics, files->cache_fields[i]));
    free(statistics);

    int64_t left = larger(0, limit - larger(0, used));
    memory->limited_by_cgroup |= left < memory->available;
    memory->total = smaller(memory->total, limit);
    memory->available = smaller(memory->available, left);
}

/* Any ancestor may hold the tightest limit. In a container only the mount's root may exist. */
static void apply_hierarchy(struct memory *memory, const struct cgroup_files *files,
                            const char *root, const char *membership)
{
    const char *group = membership ? strstr(membership, files->line_marker) : NULL;
    if (!group)
        return;
    group += strlen(files->line_marker);
    char *directory = xasprintf("%s%s%.*s", root, files->mount, (int)strcspn(group, "\n"), group);
    char *below_mount = directory + strlen(root) + strlen(files->mount);
    apply_group(memory, files, directory);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        apply_group(memory, files, directory);
    }
    free(directory);
}

struct memory memory_measure(const char *root)
{
    char *summary = files_dup_content("%s/proc/meminfo", root);
    char *membership = files_dup_content("%s/proc/self/cgroup", root);
    struct memory memory = {.total = larger(0, parse_field(summary, "MemTotal")) * KIB,
                            .available = larger(0, parse_field(summary, "MemAvailable")) * KIB};
    for (size_t i = 0; i < COUNT_OF(cgroup_versions); i++)
        apply_hierarchy(&memory, &cgroup_versions[i], root, membership);
    free(membership);
    free(summary);
    return memory;
}

int64_t memory_count_kills(void)
{
    return read_field("/proc/vmstat", "oom_kill");
}

/* Only glibc's malloc needs these three. */
void memory_return_unused(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void memory_limit_heaps(int count __attribute__((unused)))
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, count);
#endif
}

void memory_fix_thresholds(int map_from __attribute__((unused)),
                           int trim_from __attribute__((unused)))
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, map_from);
    mallopt(M_TRIM_THRESHOLD, trim_from);
#endif
}

const char *memory_huge_pages_obstacle(void)
{
    char *mode = files_dup_content(HUGE_PAGES_MODE_FILE);
    bool offered = mode && !strstr(mode, "[never]") && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
    free(mode);
    return offered ? NULL
                   : "transparent huge pages are switched off on this machine; "
                     "see " HUGE_PAGES_MODE_FILE;
}

int memory_advise_huge_pages(void *start, int64_t length, bool wanted)
{
    return madvise(start, (size_t)length, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void memory_forbid_huge_pages(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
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

bool self_io_usage(struct io_usage *usage)
{
    static int64_t own_reads;
    /* One read and no allocation, so as to disturb the counters as little as possible. */
    char content[512] = {0};
    int fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    bool known = fd >= 0 && read(fd, content, sizeof content - 1) > 0;
    files_close(&fd);
    *usage = (struct io_usage){
        .read_calls = parse_field(content, "syscr") - own_reads++,
        .write_calls = parse_field(content, "syscw"),
        .storage_read_bytes = parse_field(content, "read_bytes"),
        .storage_write_bytes = parse_field(content, "write_bytes"),
    };
    return known;
}

int64_t self_resident_bytes(void)
{
    return read_field("/proc/self/status", "VmRSS") * KIB;
}

/* Not ru_maxrss, which would carry the parent's peak through exec. */
int64_t self_peak_resident_bytes(void)
{
    return read_field("/proc/self/status", "VmHWM") * KIB;
}

static void write_setting(const char *path, const char *value)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        files_write_all(fd, value, strlen(value));
    files_close(&fd);
}

void self_reset_peak_resident(void)
{
    write_setting("/proc/self/clear_refs", "5");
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
