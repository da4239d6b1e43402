/* What lies under a directory: its mount, the kind of file system, and the drives beneath. */

#include "base/clock.h"
#include "os/linux/proc.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MAX_LAYERS = 16, SECTOR = 512, FIELD_OF_TIME_IN_QUEUE = 11 };

/* A walk down from a file system. It names each block device by its directory in sysfs. */
struct walk {
    struct arena *arena;
    const char *root;
    struct drives drives;
};

/* The paths that match, in order. */
static struct strings find_paths(struct arena *arena, const char *directory, const char *pattern)
{
    struct strings paths = {0};
    glob_t found = {0};
    glob(arena_printf(arena, "%s/%s", directory, pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_ADD(arena, &paths, arena_strdup(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* NULL when it is missing or empty. */
static const char *attribute(struct arena *arena, const char *device, const char *name)
{
    const char *value = string_trim(proc_read(arena, device, name));
    return *value ? arena_printable(arena, value) : NULL;
}

/* The file lists them all, with the one in use in brackets. */
static const char *scheduler_of(struct arena *arena, const char *device)
{
    const char *all = attribute(arena, device, "queue/scheduler");
    const char *chosen = all ? strchr(all, '[') : NULL;
    return chosen ? arena_printf(arena, "%.*s", (int)strcspn(chosen + 1, "]"), chosen + 1) : all;
}

static struct drive describe_drive(struct arena *arena, const char *device)
{
    struct drive drive = {.name = arena_printable(arena, last_name(device)),
                          .model = attribute(arena, device, "device/model")};
    if (!drive.model) /* a memory card */
        drive.model = attribute(arena, device, "device/name");
    /* NVMe, SCSI and SATA, and memory cards each have a name of their own for it. */
    static const char *const firmware[] = {"device/firmware_rev", "device/rev", "device/fwrev"};
    for (size_t i = 0; i < COUNT_OF(firmware) && !drive.firmware; i++)
        drive.firmware = attribute(arena, device, firmware[i]);
    drive.scheduler = scheduler_of(arena, device);
    drive.write_cache = attribute(arena, device, "queue/write_cache");
    drive.uses_memory = string_starts_with(drive.name, "zram") ||
                        string_starts_with(drive.name, "ram") ||
                        string_is(attribute(arena, device, "loop/dio"), "0");
    return drive;
}

/* Goes from a partition to its disk, and from a volume of LVM, RAID or encryption to its members.
 */
static void add_drives(struct walk *walk, const char *link, int layer)
{
    char device[PATH_MAX];
    if (layer == MAX_LAYERS || !realpath(link, device))
        return;
    if (attribute(walk->arena, device, "partition"))
        *strrchr(device, '/') = '\0';
    struct strings members = find_paths(walk->arena, device, "slaves/*");
    FOR_EACH (member, members)
        add_drives(walk, *member, layer + 1);
    FOR_EACH (drive, walk->drives)
        if (string_is(drive->name, last_name(device)))
            return;
    if (!members.count)
        LIST_ADD(walk->arena, &walk->drives, describe_drive(walk->arena, device));
}

/* The name that sysfs has for a path in /dev. A service's own /dev may lack that path. */
static const char *kernel_name(const struct walk *walk, const char *source)
{
    struct arena *arena = walk->arena;
    char path[PATH_MAX];
    if (realpath(arena_printf(arena, "%s%s", walk->root, source), path))
        source = arena_strdup(arena, path);
    struct strings volumes = {0};
    if (strstr(source, "/dev/mapper/"))
        volumes = find_paths(arena, walk->root, "sys/class/block/dm-*");
    FOR_EACH (volume, volumes)
        if (string_is(attribute(arena, *volume, "dm/name"), last_name(source)))
            return last_name(*volume);
    return last_name(source);
}

/* The mount names one device of a btrfs, and sysfs lists them all. */
static void add_source(struct walk *walk, const char *source)
{
    struct arena *arena = walk->arena;
    const char *name = kernel_name(walk, source);
    add_drives(walk, arena_printf(arena, "%s/sys/class/block/%s", walk->root, name), 0);
    struct strings lists = find_paths(arena, walk->root, "sys/fs/btrfs/*/devices");
    FOR_EACH (list, lists) {
        if (access(arena_printf(arena, "%s/%s", *list, name), F_OK))
            continue;
        struct strings members = find_paths(arena, *list, "*");
        FOR_EACH (member, members)
            add_drives(walk, *member, 0);
    }
}

static const char *sysfs_directory(struct arena *arena, const char *root, dev_t number)
{
    return arena_printf(arena, "%s/sys/dev/block/%u:%u", root, major(number), minor(number));
}

static struct drives find_drives(struct arena *arena, const char *root, dev_t number,
                                 const char *mount_source)
{
    struct walk walk = {.arena = arena, .root = root};
    add_drives(&walk, sysfs_directory(arena, root, number), 0);
    /* btrfs makes up its device numbers. bcachefs puts colons between its devices. */
    char *sources = arena_strdup(arena, mount_source);
    for (const char *source; (source = strsep(&sources, ":"));)
        if (string_starts_with(mount_source, "/dev/"))
            add_source(&walk, source);
    return walk.drives;
}

/* Of the member of struct drive at that offset. */
static const char *join_distinct(struct arena *arena, struct drives drives, size_t offset)
{
    struct strings values = {0};
    FOR_EACH (drive, drives) {
        const char *value = *(const char **)((char *)drive + offset);
        if (value)
            strings_add_once(arena, &values, value);
    }
    /* The drives' names, and so their order, may change with each boot. */
    strings_sort(&values);
    return values.count ? strings_join(arena, values, " + ") : NULL;
}

static void find_mount(struct arena *arena, const char *root, struct disk_info *disk,
                       const char *path)
{
    FILE *table = setmntent(arena_printf(arena, "%s/proc/self/mounts", root), "re");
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

/* Until 2.3, OpenZFS counts every byte that it returns as read from storage. */
static bool zfs_counts_misses(struct arena *arena, const char *root)
{
    char *at = proc_read(arena, root, "sys/module/zfs/version");
    long first = strtol(at, &at, 10);
    return first > 2 || (first == 2 && *at == '.' && strtol(at + 1, NULL, 10) >= 3);
}

static void describe_caching(struct arena *arena, const char *root, struct disk_info *disk)
{
    static const char *const remote[] = {"nfs",    "cifs",  "smb",    "9p",       "ceph",
                                         "lustre", "gpfs",  "beegfs", "afs",      "fuse",
                                         "pvfs2",  "panfs", "wekafs", "virtiofs", "vboxsf"};
    const char *type = disk->file_system;
    for (size_t i = 0; type && i < COUNT_OF(remote); i++)
        disk->remote |= string_starts_with(type, remote[i]);
    disk->in_memory =
        type && strings_has(strings_from_words(arena, "tmpfs ramfs devtmpfs rootfs"), type);
    if (string_is(type, "zfs")) {
        disk->own_cache = "ZFS's own cache, the ARC";
        disk->hides_cache_hits = !zfs_counts_misses(arena, root);
    } else if (string_is(type, "gpfs")) {
        disk->own_cache = "GPFS's own cache, the page pool";
        disk->hides_cache_hits = true;
    }
}

/* Where an overlay puts new files, or NULL. */
static const char *upper_directory(struct arena *arena, const struct disk_info *disk)
{
    static const char option[] = ",upperdir=";
    const char *found = string_is(disk->file_system, "overlay") && disk->mount_options
                            ? strstr(disk->mount_options, option)
                            : NULL;
    char *rest = found ? arena_strdup(arena, found + strlen(option)) : NULL;
    return rest && *rest == '/' ? strsep(&rest, ",") : NULL;
}

static struct disk_info describe_mount(struct arena *arena, const char *root, const char *directory)
{
    struct disk_info disk = {.device_bytes = NAN};
    char path[PATH_MAX];
    struct stat status;
    if (!realpath(directory, path) || stat(path, &status))
        return disk;
    bool is_device = S_ISBLK(status.st_mode);
    if (is_device) {
        const char *directory_in_sysfs = sysfs_directory(arena, root, status.st_rdev);
        disk.device = arena_printable(arena, path);
        disk.device_bytes = SECTOR * strtod(proc_read(arena, directory_in_sysfs, "size"), NULL);
    } else {
        find_mount(arena, root, &disk, path);
        describe_caching(arena, root, &disk);
    }
    disk.drives = find_drives(arena, root, is_device ? status.st_rdev : status.st_dev, disk.device);
    disk.model = join_distinct(arena, disk.drives, offsetof(struct drive, model));
    disk.firmware = join_distinct(arena, disk.drives, offsetof(struct drive, firmware));
    disk.scheduler = join_distinct(arena, disk.drives, offsetof(struct drive, scheduler));
    disk.write_cache = join_distinct(arena, disk.drives, offsetof(struct drive, write_cache));
    return disk;
}

struct disk_info disk_describe_with_root(struct arena *arena, const char *root,
                                         const char *directory)
{
    struct disk_info disk = describe_mount(arena, root, directory);
    const char *upper = upper_directory(arena, &disk);
    if (!upper)
        return disk;
    /* An overlay keeps its names, and behaves like what is beneath it. A container cannot see that,
     * and learns nothing more. */
    struct disk_info beneath = describe_mount(arena, root, upper);
    beneath.mount = disk.mount;
    beneath.file_system = disk.file_system;
    beneath.device = disk.device;
    beneath.mount_options = disk.mount_options;
    return beneath;
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    return disk_describe_with_root(arena, "", directory);
}

const char *disk_find_mount(struct arena *arena, const char *path)
{
    struct disk_info disk = {0};
    find_mount(arena, "", &disk, path);
    return disk.mount;
}

int64_t drive_queued_ns(const char *name)
{
    LOCAL_ARENA(arena);
    const char *device = arena_printf(&arena, "/sys/class/block/%s", name);
    if (!string_is(attribute(&arena, device, "queue/iostats"), "1"))
        return -1;
    char *at = proc_read(&arena, device, "stat");
    int64_t milliseconds = 0;
    for (int field = 0; field < FIELD_OF_TIME_IN_QUEUE; field++)
        milliseconds = strtoll(at, &at, 10);
    return milliseconds * MILLISECOND;
}
