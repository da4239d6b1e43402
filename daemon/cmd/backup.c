#include "cmd/backup.h"

#include "os/host_lock.h"
#include "os/os.h"
#include "store/backup.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int copy_small_file(const char *from, const char *to, const char *name, struct error *error)
{
    char *content = files_dup_content("%s/%s", from, name);
    char *path = xasprintf("%s/%s", to, name);
    bool failed = content ? files_replace_private(path, content) != 0 : errno != ENOENT;
    if (failed)
        error_from_errno(error, "cannot copy %s/%s", from, name);
    free(path);
    free(content);
    return failed ? -1 : 0;
}

static int copy_database(const char *from, const char *to, struct error *error)
{
    char *original = xasprintf("%s/benchd.db", from);
    char *copy = xasprintf("%s/benchd.db", to);
    int result = access(original, R_OK) ? error_from_errno(error, "cannot read %s", original)
                                        : backup_database(original, copy, error);
    int fd = result ? -1 : open(copy, O_RDONLY | O_CLOEXEC);
    if (!result && (fd < 0 || fsync(fd)))
        result = error_from_errno(error, "cannot write %s", copy);
    files_close(&fd);
    free(copy);
    free(original);
    return result;
}

static int fill(const char *from, const char *to, struct error *error)
{
    return copy_database(from, to, error) || copy_small_file(from, to, "machine-id", error) ||
                   copy_small_file(from, to, "credential-key", error)
               ? -1
               : 0;
}

/* It gets its name only when it is whole. */
static int write_copy(const char *from, const char *to, struct error *error)
{
    size_t length = strlen(to);
    while (length > 1 && to[length - 1] == '/')
        length--;
    char *draft = xasprintf("%.*s.partial-XXXXXX", (int)length, to);
    int result =
        mkdtemp(draft) ? fill(from, draft, error) : error_from_errno(error, "cannot write %s", to);
    char *parent = xasprintf("%s/..", to);
    if (!result && (files_sync_directory(AT_FDCWD, draft) || rename(draft, to) ||
                    files_sync_directory(AT_FDCWD, parent)))
        result = error_from_errno(error, "cannot write %s", to);
    if (result)
        files_remove_tree(AT_FDCWD, draft);
    free(parent);
    free(draft);
    return result;
}

static int any_entry(int directory_fd, const char *name, void *context)
{
    (void)directory_fd, (void)name, (void)context;
    return 1;
}

int backup_run(const json_t *options, struct error *error)
{
    const char *from = json_get_text(options, "state-dir");
    const char *to = json_get_text(options, "backup");
    if (!from)
        return error_set(error, ERROR_INVALID, "HOME is not set; give --state-dir");
    if (access(to, F_OK) == 0 && files_each_entry(AT_FDCWD, to, any_entry, NULL))
        return error_set(error, ERROR_CONFLICT, "%s exists; name a new directory", to);
    /* Samples wait meanwhile, or they would measure the copying. */
    int quiet = host_lock_await_disk_work(json_get_text(options, "host-lock"), error);
    int result = quiet < 0 ? -1 : write_copy(from, to, error);
    files_close(&quiet);
    if (!result)
        printf("backed up %s to %s\n", from, to);
    return result;
}
