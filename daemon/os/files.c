#include "os/files.h"

#include "base/encoding.h"
#include "base/numbers.h"
#include "base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_RETRY_MS = 50 };

static int read_small_file(const char *path, struct text *content)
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
    struct text path = {0};
    va_list arguments;
    va_start(arguments, path_format);
    text_addv(&path, path_format, arguments);
    va_end(arguments);
    struct text content = {0};
    char *whole = read_small_file(text_get(&path), &content) ? NULL : text_release(&content);
    text_fini(&content);
    text_fini(&path);
    return whole;
}

int64_t files_parse_field(const char *content, const char *name)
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

int64_t files_read_field(const char *path, const char *name)
{
    char *content = files_dup_content("%s", path);
    int64_t value = files_parse_field(content, name);
    free(content);
    return value;
}

int files_each_line(const char *path,
                    int (*take)(void *context, char *line, int number, struct error *error),
                    void *context, struct error *error)
{
    struct text bytes = {0};
    struct text content = {0};
    int result = read_small_file(path, &bytes)
                     ? error_from_errno(error, "cannot read %s", path)
                     : encoding_add_utf8(&content, text_get(&bytes), bytes.length, path, error);
    const char *line_end = strchr(text_get(&content), '\n') ? "\n" : "\r";
    char *rest = content.data;
    for (int number = 1; rest && !result; number++) {
        char *line = string_trim(strsep(&rest, line_end));
        if (!*line || *line == '#')
            continue;
        if (!utf8_is_valid(line, strlen(line)))
            result =
                error_set(error, ERROR_INVALID, "this is not UTF-8 text; save the file as that");
        if (result || take(context, line, number, error))
            result = error_set(error, error->kind, "%s, line %d: %s", path, number, error->detail);
    }
    text_fini(&content);
    text_fini(&bytes);
    return result;
}

int files_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length;) {
        ssize_t written = write(fd, at, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return -1;
        at += written;
        length -= (size_t)written;
    }
    return 0;
}

static int replace(const char *path, const char *content, mode_t mode)
{
    char *draft = xasprintf("%s.new", path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    bool failed =
        fd < 0 || files_write_all(fd, content, strlen(content)) || fsync(fd) || rename(draft, path);
    files_close(&fd);
    free(draft);
    return failed ? -1 : 0;
}

int files_replace(const char *path, const char *content)
{
    return replace(path, content, 0644);
}

int files_replace_private(const char *path, const char *content)
{
    return replace(path, content, 0600);
}

int files_make_directories(const char *path)
{
    char *partial = xasprintf("%s/", path);
    int result = 0;
    for (char *slash = partial; !result && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0755) && errno != EEXIST)
            result = -1;
        *slash = '/';
    }
    free(partial);
    return result;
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
    (void)context;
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
    if (errno != EISDIR || files_empty_directory(parent_fd, name))
        return -1;
    return unlinkat(parent_fd, name, AT_REMOVEDIR);
}

int files_lock(int fd, int operation, const struct cancel_token *cancel)
{
    while (flock(fd, operation | LOCK_NB)) {
        if (errno != EWOULDBLOCK)
            return -1;
        if (cancel_sleep(cancel, LOCK_RETRY_MS)) {
            errno = ECANCELED;
            return -1;
        }
    }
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
