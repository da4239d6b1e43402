#include "os/host_lock.h"

#include "base/log.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

/* Opened anew for each use, because a clean-up of /dev/shm may remove the files at any time. */
static int open_lock(const char *path, const char *suffix)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    char *name = xasprintf("%s.%s", path, suffix);
    /* O_CREAT on another user's file is refused in a sticky directory, so it comes second. */
    int fd = open(name, flags);
    if (fd < 0 && errno == ENOENT) {
        fd = open(name, flags | O_CREAT | O_EXCL, 0444);
        if (fd >= 0)
            fchmod(fd, 0444);
        else if (errno == EEXIST)
            fd = open(name, flags);
    }
    free(name);
    return fd;
}

static int take(const char *path, const char *suffix, int operation,
                const struct cancel_token *cancel)
{
    int fd = open_lock(path, suffix);
    if (fd >= 0 && files_lock(fd, operation, cancel))
        files_close(&fd);
    return fd;
}

int host_lock_for_job(const char *path, bool exclusive, const struct cancel_token *cancel)
{
    /* Whoever waits holds the gate, so that neither a busy daemon nor a stream of shared jobs can
     * keep it waiting for ever. */
    int gate = take(path, "gate", LOCK_EX, cancel);
    int fd = gate < 0 ? -1 : take(path, "job", exclusive ? LOCK_EX : LOCK_SH, cancel);
    files_close(&gate);
    return fd;
}

int host_lock_for_sample(const char *path, const struct cancel_token *cancel)
{
    return take(path, "sample", LOCK_EX, cancel);
}

bool host_lock_for_disk_work(const char *path, int *fd)
{
    *fd = open_lock(path, "sample");
    return *fd < 0 || flock(*fd, LOCK_SH | LOCK_NB) == 0;
}

int host_lock_await_disk_work(const char *path, struct error *error)
{
    int fd;
    if (!host_lock_for_disk_work(path, &fd)) {
        log_line("waiting for another benchd on this host to finish its sample");
        flock(fd, LOCK_SH);
    }
    if (fd < 0)
        error_from_errno(error, "cannot use the host lock %s (--host-lock moves it)", path);
    return fd;
}
