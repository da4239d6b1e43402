/* Describes the machine and its disks, from /proc and /sys. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/linux/linux.h"

#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

int64_t proc_parse_field(const char *content, const char *name)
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

int64_t proc_read_field(const char *path, const char *name)
{
    char *content = files_dup_content("%s", path);
    int64_t value = proc_parse_field(content, name);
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

    /* Interrupts are left out: those of a disk are the sample's own doing. */
    int64_t tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    struct activity activity = {
        .cpu_ns = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns - own.tv_sec * SECOND -
                  own.tv_nsec,
        .steal_ns = ticks[STEAL] * tick_ns,
        .io_bytes =
            (proc_parse_field(paging, "pgpgin") + proc_parse_field(paging, "pgpgout")) * KIB,
    };
    free(paging);
    free(times);
    return activity;
}
