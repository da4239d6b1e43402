#include "os/disk.h"

#include "base/numbers.h"
#include "os/files.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

static bool lies_under(const char *path, const char *mount)
{
    size_t length = strlen(mount);
    return string_starts_with(path, mount) && (length == 1 || !path[length] || path[length] == '/');
}

static void add_mount(json_t *disk, const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return;
    struct mntent entry;
    char line[8192];
    /* Mounts are listed in order, and a later one hides what was there. */
    while (getmntent_r(table, &entry, line, sizeof line)) {
        if (!lies_under(path, entry.mnt_dir) ||
            strlen(entry.mnt_dir) < strlen(json_get_text_or(disk, "mount", "")))
            continue;
        json_set_text(disk, "mount", entry.mnt_dir);
        json_set_text(disk, "file_system", entry.mnt_type);
        json_set_text(disk, "device", entry.mnt_fsname);
        json_set_text(disk, "mount_options", entry.mnt_opts);
    }
    endmntent(table);
}

static json_t *device_attribute(dev_t device, const char *name)
{
    char *content =
        files_dup_content("/sys/dev/block/%u:%u/%s", major(device), minor(device), name);
    if (!content) /* a partition's attributes are those of its disk */
        content =
            files_dup_content("/sys/dev/block/%u:%u/../%s", major(device), minor(device), name);
    json_t *value = json_printable(content ? string_trim(content) : NULL);
    free(content);
    return value;
}

json_t *disk_describe(const char *directory)
{
    json_t *disk = json_pack("{s:n, s:n, s:n, s:n, s:n}", "mount", "file_system", "device",
                             "mount_options", "model");
    char *path = realpath(directory, NULL);
    struct stat status;
    if (path && stat(path, &status) == 0) {
        add_mount(disk, path);
        json_object_set_new(disk, "model", device_attribute(status.st_dev, "device/model"));
    }
    free(path);
    return disk;
}

bool disk_is_remote(const json_t *description)
{
    static const char *const prefixes[] = {"nfs",  "cifs",   "smb", "9p",    "ceph",    "lustre",
                                           "gpfs", "beegfs", "afs", "fuse.", "virtiofs"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(json_get_text_or(description, "file_system", ""), prefixes[i]))
            return true;
    return false;
}

bool disk_is_memory(const json_t *description)
{
    return json_text_is(description, "file_system", "tmpfs") ||
           json_text_is(description, "file_system", "ramfs");
}

int64_t disk_direct_alignment(int fd)
{
#ifdef STATX_DIOALIGN
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &status) == 0 &&
        status.stx_mask & STATX_DIOALIGN && status.stx_dio_offset_align)
        return larger(status.stx_dio_offset_align, status.stx_dio_mem_align);
#endif
    (void)fd;
    return 4096; /* enough for any common device */
}
