/* Block devices as targets, and whether one holds anything that a write would destroy. */

#include "os/linux/proc.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/fs.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_LIBBLKID
#include <blkid.h>
#endif

/* udev opens a device for a moment after each write to it. */
enum { LOOKS_FOR_USERS = 5, PAUSE_MS = 200 };

bool device_is_block(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISBLK(status.st_mode);
}

int device_open(struct arena *arena, const char *path, bool claim, struct block_device *device)
{
    char real[PATH_MAX];
    int block_size = 0;
    uint64_t size = 0;
    *device = (struct block_device){.fd = -1};
    if (realpath(path, real))
        device->fd = open(real, O_RDONLY | O_CLOEXEC | (claim ? O_EXCL : 0));
    if (device->fd < 0 || ioctl(device->fd, BLKGETSIZE64, &size) ||
        ioctl(device->fd, BLKSSZGET, &block_size)) {
        files_close(&device->fd);
        return -1;
    }
    device->path = arena_strdup(arena, real);
    device->size = (int64_t)size;
    device->block_size = block_size;
    return 0;
}

#ifdef HAVE_LIBBLKID

const char *device_find_content(struct arena *arena, const struct block_device *device)
{
    /* The page cache may remember what was there before another machine wrote to the device. */
    files_drop_cached_pages(device->fd, 0, 0);
    blkid_probe probe = blkid_new_probe();
    int result = probe ? blkid_probe_set_device(probe, device->fd, 0, 0) : -1;
    if (result == 0) {
        blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_BADCSUM);
        blkid_probe_enable_partitions(probe, true);
        result = blkid_do_probe(probe);
    }
    const char *kind;
    const char *finding = NULL;
    if (result < 0)
        finding = "could not be searched for signatures";
    else if (result == 0 && blkid_probe_lookup_value(probe, "TYPE", &kind, NULL) == 0)
        finding = arena_printf(arena, "carries the signature of %s", kind);
    else if (result == 0 && blkid_probe_lookup_value(probe, "PTTYPE", &kind, NULL) == 0)
        finding = arena_printf(arena, "carries a partition table (%s)", kind);
    else if (result == 0)
        finding = "carries a signature";
    blkid_free_probe(probe);
    return finding;
}

#else

const char *device_find_content(struct arena *arena, const struct block_device *device)
{
    return "cannot be searched for signatures, since benchd was built without libblkid-dev";
}

#endif

/* The link's text is read first, because a stat() of a file on a hung mount would hang. */
static bool is_open_device(const char *link, dev_t number)
{
    char path[PATH_MAX] = "";
    struct stat status;
    return readlink(link, path, sizeof path - 1) > 0 && string_starts_with(path, "/dev/") &&
           stat(link, &status) == 0 && S_ISBLK(status.st_mode) && status.st_rdev == number;
}

static const char *find_process(struct arena *arena, dev_t number)
{
    const char *finding = NULL;
    glob_t links = {0};
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc && !finding; i++) {
        long pid = strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        if (pid == getpid() || !is_open_device(links.gl_pathv[i], number))
            continue;
        char *name = proc_read(arena, arena_printf(arena, "/proc/%ld", pid), "comm");
        finding = arena_printf(arena, "is in use by process %ld (%s)", pid,
                               arena_printable(arena, string_trim(name)));
    }
    globfree(&links);
    return finding;
}

/* A loop device does not claim what it lies on. */
static const char *find_loop(struct arena *arena, const char *path)
{
    const char *finding = NULL;
    glob_t loops = {0};
    glob("/sys/block/loop*", 0, NULL, &loops);
    for (size_t i = 0; i < loops.gl_pathc; i++)
        if (string_is(string_trim(proc_read(arena, loops.gl_pathv[i], "loop/backing_file")), path))
            finding = arena_printf(arena, "is in use by %s", strrchr(loops.gl_pathv[i], '/') + 1);
    globfree(&loops);
    return finding;
}

const char *device_find_user(struct arena *arena, const struct block_device *device)
{
    struct stat status;
    if (fstat(device->fd, &status))
        return "cannot be looked at";
    const char *finding = find_process(arena, status.st_rdev);
    for (int looks = 1; finding && looks < LOOKS_FOR_USERS; looks++) {
        poll(NULL, 0, PAUSE_MS);
        finding = find_process(arena, status.st_rdev);
    }
    return finding ? finding : find_loop(arena, device->path);
}
