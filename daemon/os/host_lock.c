#include "base/units.h"
#include "os/os.h"

#include <stdlib.h>

/* Opened anew for each use, because a clean-up of the directory may remove the files. */
static int open_lock(const char *path, const char *suffix)
{
    LOCAL_ARENA(arena);
    return files_open_public_lock(arena_printf(&arena, "%s.%s", path, suffix));
}

static int take(const char *path, const char *suffix, bool exclusive,
                const struct cancel_token *cancel)
{
    int fd = open_lock(path, suffix);
    if (fd >= 0 && files_lock(fd, exclusive, cancel))
        files_close(&fd);
    return fd;
}

int host_lock_for_job(const char *path, bool exclusive, const struct cancel_token *cancel)
{
    /* Whoever waits holds the gate, so that neither a busy daemon nor a stream of shared jobs can
     * keep it waiting for ever. */
    int gate = take(path, "gate", true, cancel);
    int fd = gate < 0 ? -1 : take(path, "job", exclusive, cancel);
    files_close(&gate);
    return fd;
}

/* Ids have 60 random bits, in digits and small letters. Nine of those tell groups apart. */
static int64_t byte_of_group(const char *group_id)
{
    return strtoll(short_printf("%.9s", group_id).text, NULL, 36);
}

int host_lock_share_with_group(const char *path, const char *group_id)
{
    int fd = open_lock(path, "group");
    if (fd >= 0 && files_try_lock_byte(fd, byte_of_group(group_id), false))
        files_close(&fd);
    return fd;
}

bool host_lock_is_held_by_group(const char *path, const char *group_id)
{
    int fd = open_lock(path, "group");
    bool held = fd >= 0 && files_byte_is_locked(fd, byte_of_group(group_id));
    files_close(&fd);
    return held;
}

bool host_lock_between_jobs(const char *path, int *fd)
{
    int gate = open_lock(path, "gate");
    *fd = open_lock(path, "job");
    bool idle =
        gate < 0 || *fd < 0 || (!files_try_lock(gate, false) && !files_try_lock(*fd, false));
    files_close(&gate);
    return idle;
}

int host_lock_for_sample(const char *path, const struct cancel_token *cancel)
{
    return take(path, "sample", true, cancel);
}

bool host_lock_for_disk_work(const char *path, int *fd)
{
    *fd = open_lock(path, "sample");
    return *fd < 0 || files_try_lock(*fd, false) == 0;
}

int host_lock_await_disk_work(const char *path, struct error *error)
{
    int fd;
    if (!host_lock_for_disk_work(path, &fd)) {
        log_line("waiting for another benchd on this host to finish its sample");
        files_lock(fd, false, NULL);
    }
    if (fd < 0)
        error_from_errno(error, "cannot use the host lock %s (--host-lock moves it)", path);
    return fd;
}
