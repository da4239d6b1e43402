/* What Linux reports about the machine and its disks. */

#include "base/clock.h"
#include "os/linux/proc.h"

#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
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

static void find_mount(struct arena *arena, struct disk_info *disk, const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return;
    struct mntent entry;
    char line[8192];
    /* Mounts are listed in order, and a later one hides what was there. */
    for (size_t longest = 0; getmntent_r(table, &entry, line, sizeof line);) {
        size_t length = strlen(entry.mnt_dir);
        bool holds_path = string_starts_with(path, entry.mnt_dir) &&
                          (length == 1 || !path[length] || path[length] == '/');
        if (!holds_path || length < longest)
            continue;
        longest = length;
        disk->mount = arena_printable(arena, entry.mnt_dir);
        disk->file_system = arena_printable(arena, entry.mnt_type);
        disk->device = arena_printable(arena, entry.mnt_fsname);
        disk->mount_options = arena_printable(arena, entry.mnt_opts);
    }
    endmntent(table);
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    static const char *const remote[] = {"nfs",  "cifs",   "smb", "9p",    "ceph",    "lustre",
                                         "gpfs", "beegfs", "afs", "fuse.", "virtiofs"};
    struct disk_info disk = {0};
    char path[PATH_MAX];
    struct stat status;
    if (!realpath(directory, path) || stat(path, &status))
        return disk;
    find_mount(arena, &disk, path);
    const char *folder =
        arena_printf(arena, "/sys/dev/block/%u:%u", major(status.st_dev), minor(status.st_dev));
    disk.model = excerpt(arena, arena_printf(arena, "%s/device/model", folder), "", "");
    if (!disk.model) /* a partition's model is that of its disk */
        disk.model = excerpt(arena, arena_printf(arena, "%s/../device/model", folder), "", "");
    for (size_t i = 0; disk.file_system && i < COUNT_OF(remote); i++)
        disk.remote |= string_starts_with(disk.file_system, remote[i]);
    disk.in_memory = string_is(disk.file_system, "tmpfs") || string_is(disk.file_system, "ramfs");
    return disk;
}

const char *disk_find_mount(struct arena *arena, const char *path)
{
    struct disk_info disk = {0};
    find_mount(arena, &disk, path);
    return disk.mount;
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

    /* Interrupts are left out, because the sample itself causes those of the disk. */
    int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    return (struct activity){
        .cpu_ns = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns - own.tv_sec * SECOND -
                  own.tv_nsec,
        .steal_ns = ticks[STEAL] * tick_ns,
        .io_bytes = (proc_field(paging, "pgpgin") + proc_field(paging, "pgpgout")) * KIB,
    };
}
