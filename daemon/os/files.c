/* Files and directories, by the calls that every system has. */

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum { LOCK_RETRY_MS = 50 };

int files_read(const char *path, int64_t max_bytes, struct text *content)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    char block[4096];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0 && (int64_t)content->length < max_bytes)
        text_append(content, block, (size_t)got);
    files_close(&fd);
    if (got > 0)
        errno = EFBIG;
    return got ? -1 : 0;
}

int files_read_small(const char *path, struct text *content)
{
    return files_read(path, MIB, content);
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
        ssize_t written = write(fd, at, (size_t)smaller((int64_t)length, LARGEST_CALL));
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
    bool failed = fd < 0 || files_write_all(fd, content, strlen(content)) || files_sync(fd, false);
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
    uv_fs_t call;
    bool found = uv_fs_stat(NULL, &call, path, NULL) == 0;
    uv_timespec_t time = call.statbuf.st_ctim;
    uv_fs_req_cleanup(&call);
    return found ? time.tv_sec * SECOND + time.tv_nsec : 0;
}

int files_make_directories(const char *path)
{
    LOCAL_ARENA(arena);
    for (const char *end = path + path_root_length(path); *end;) {
        end += 1 + strcspn(end + 1, "/");
        if (mkdir(arena_printf(&arena, "%.*s", (int)(end - path), path), 0755) && errno != EEXIST)
            return -1;
    }
    return 0;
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

int files_lock(int fd, bool exclusive, const struct cancel_token *cancel)
{
    if (!cancel)
        return files_await_lock(fd, exclusive);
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
