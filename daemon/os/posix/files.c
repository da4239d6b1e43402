/* Files, their locks and their paths. */

#include "os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 10240 };

const int files_shared_flag = 0;
const int files_evicting_flag = 0;

int files_sync_directory(int parent_fd, const char *name)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems cannot sync a directory, and have no need to. */
    bool failed = fd < 0 || (fsync(fd) && errno != EINVAL);
    files_close(&fd);
    return failed ? -1 : 0;
}

int files_open_public_lock(const char *path)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    /* O_CREAT on another user's file is refused in a sticky directory, so it comes second. */
    int fd = open(path, flags);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    fd = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (fd >= 0)
        fchmod(fd, 0444);
    return fd < 0 && errno == EEXIST ? open(path, flags) : fd;
}

int files_try_lock(int fd, bool exclusive)
{
    return flock(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB);
}

int64_t files_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    /* macOS has no hard limit, but refuses a soft one above this. */
    limit.rlim_cur = limit.rlim_max == RLIM_INFINITY ? MOST_DESCRIPTORS : limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit))
        getrlimit(RLIMIT_NOFILE, &limit);
    return (int64_t)limit.rlim_cur;
}

int files_await_lock(int fd, bool exclusive)
{
    return flock(fd, exclusive ? LOCK_EX : LOCK_SH);
}

int disk_measure_space(int fd, struct disk_space *space)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk))
        return -1;
    *space = (struct disk_space){(int64_t)(disk.f_blocks * disk.f_frsize),
                                 (int64_t)(disk.f_bavail * disk.f_frsize)};
    return 0;
}

void disk_ask_for_sign_of_life(const char *path)
{
    statvfs(path, &(struct statvfs){0});
}

size_t path_root_length(const char *path)
{
    return *path == '/';
}

const char *path_resolve(struct arena *arena, const char *directory, const char *path)
{
    if (string_starts_with(path, "~/") && getenv("HOME"))
        return arena_printf(arena, "%s%s", getenv("HOME"), path + 1);
    return *path == '/' ? path : arena_printf(arena, "%s/%s", directory, path);
}

const char *path_of_user_state(struct arena *arena)
{
    const char *given = getenv("XDG_STATE_HOME");
    if (given && *given == '/')
        return given;
    return getenv("HOME") ? path_resolve(arena, "", "~/.local/state") : NULL;
}

const char *tls_substitute_authorities(void)
{
    return NULL;
}
