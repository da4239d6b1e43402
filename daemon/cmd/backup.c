/* Copies a state directory without its test files, so that the copy can take its place. */

#include "cmd/program.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int copy_small_file(struct arena *arena, const char *from, const char *to, const char *name,
                           struct error *error)
{
    LOCAL_TEXT(content);
    bool failed =
        files_read_small(arena_printf(arena, "%s/%s", from, name), &content)
            ? errno != ENOENT
            : files_replace_private(arena_printf(arena, "%s/%s", to, name), text_get(&content));
    return failed ? error_from_errno(error, "cannot copy %s/%s", from, name) : 0;
}

static int copy_database(struct arena *arena, const char *from, const char *to, struct error *error)
{
    const char *original = arena_printf(arena, "%s/benchd.db", from);
    const char *copy = arena_printf(arena, "%s/benchd.db", to);
    if (access(original, R_OK))
        return error_from_errno(error, "cannot read %s", original);
    if (backup_database(original, copy, error))
        return -1;
    int fd = open(copy, O_RDONLY | O_CLOEXEC);
    int result = fd < 0 || fsync(fd) ? error_from_errno(error, "cannot write %s", copy) : 0;
    files_close(&fd);
    return result;
}

/* The copy gets its name only when it is whole. */
static int write_copy(struct arena *arena, const char *from, const char *to, struct error *error)
{
    size_t length = strlen(to);
    while (length > 1 && to[length - 1] == '/')
        length--;
    char *draft = arena_printf(arena, "%.*s.partial-XXXXXX", (int)length, to);
    if (!mkdtemp(draft))
        return error_from_errno(error, "cannot write %s", to);
    bool failed = copy_database(arena, from, draft, error) ||
                  copy_small_file(arena, from, draft, "machine-id", error) ||
                  copy_small_file(arena, from, draft, "credential-key", error);
    if (!failed && (files_sync_directory(AT_FDCWD, draft) || rename(draft, to) ||
                    files_sync_directory(AT_FDCWD, arena_printf(arena, "%s/..", to))))
        failed = error_from_errno(error, "cannot write %s", to);
    if (failed)
        files_remove_tree(AT_FDCWD, draft);
    return failed ? -1 : 0;
}

static int any_entry(int directory_fd, const char *name, void *context)
{
    return 1;
}

int run_backup(struct arena *arena, const struct options *options, struct error *error)
{
    const char *from = options->state_dir;
    const char *to = options->backup;
    if (access(to, F_OK) == 0 && files_each_entry(AT_FDCWD, to, any_entry, NULL))
        return error_set(error, ERROR_CONFLICT, "%s exists; name a new directory", to);
    /* Samples wait meanwhile, or they would measure the copying. */
    int quiet = host_lock_await_disk_work(options->host_lock, error);
    int result = quiet < 0 ? -1 : write_copy(arena, from, to, error);
    files_close(&quiet);
    if (!result)
        printf("backed up %s to %s\n", from, to);
    return result;
}
