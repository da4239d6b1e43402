/* Files, directories and their locks. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_RETRY_MS = 50 };

int files_read_small(const char *path, struct text *content)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    char block[4096];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0 && content->length < MIB)
        text_append(content, block, (size_t)got);
    files_close(&fd);
    if (got > 0)
        errno = EFBIG;
    return got ? -1 : 0;
}

char *files_dup_content(const char *path_format, ...)
{
    LOCAL_TEXT(path);
    TEXT_ADD_FORMATTED(&path, path_format);
    LOCAL_TEXT(content);
    return files_read_small(text_get(&path), &content) ? NULL : text_release(&content);
}

int files_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        ssize_t written = write(fd, at, length);
        if (written < 0 && errno != EINTR)
            return -1;
        at += larger(0, written);
        length -= (size_t)larger(0, written);
    }
    return 0;
}

static int replace(const char *path, const char *content, mode_t mode)
{
    LOCAL_ARENA(arena);
    const char *draft = arena_printf(&arena, "%s.new", path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    bool failed = fd < 0 || files_write_all(fd, content, strlen(content)) || fsync(fd);
    files_close(&fd);
    return failed ? -1 : rename(draft, path);
}

int files_replace(const char *path, const char *content)
{
    return replace(path, content, 0644);
}

int files_replace_private(const char *path, const char *content)
{
    return replace(path, content, 0600);
}

int64_t files_change_time_ns(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec;
}

int files_make_directories(const char *path)
{
    LOCAL_ARENA(arena);
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        if (mkdir(arena_printf(&arena, "%.*s", (int)(end - path), path), 0755) && errno != EEXIST)
            return -1;
    }
    return 0;
}

int files_sync_directory(int parent_fd, const char *name)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems cannot sync a directory, and have no need to. */
    bool failed = fd < 0 || (fsync(fd) && errno != EINVAL);
    files_close(&fd);
    return failed ? -1 : 0;
}

int files_each_entry(int parent_fd, const char *name,
                     int (*visit)(int directory_fd, const char *entry, void *context),
                     void *context)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        files_close(&fd);
        return -1;
    }
    int result = 0;
    for (const struct dirent *entry; !result && (entry = readdir(directory));)
        if (!string_is(entry->d_name, ".") && !string_is(entry->d_name, ".."))
            result = visit(fd, entry->d_name, context);
    int cause = errno;
    closedir(directory);
    errno = cause;
    return result;
}

static int remove_entry(int directory_fd, const char *entry, void *context)
{
    return files_remove_tree(directory_fd, entry);
}

int files_empty_directory(int parent_fd, const char *name)
{
    return files_each_entry(parent_fd, name, remove_entry, NULL);
}

int files_remove_tree(int parent_fd, const char *name)
{
    if (unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT)
        return 0;
    /* Systems differ in the error that unlinking a directory gives. */
    struct stat status;
    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISDIR(status.st_mode) ||
        files_empty_directory(parent_fd, name))
        return -1;
    return unlinkat(parent_fd, name, AT_REMOVEDIR);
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

int files_lock(int fd, bool exclusive, const struct cancel_token *cancel)
{
    if (!cancel)
        return flock(fd, exclusive ? LOCK_EX : LOCK_SH);
    while (files_try_lock(fd, exclusive))
        if (errno != EWOULDBLOCK || cancel_sleep(cancel, LOCK_RETRY_MS))
            return -1;
    return 0;
}

void files_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

int64_t files_raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit))
        getrlimit(RLIMIT_NOFILE, &limit);
    return (int64_t)limit.rlim_cur;
}
