/* Trees of files that someone else's code may have made. */

#include "base/numbers.h"
#include "base/random.h"
#include "os/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each level holds a descriptor and some of the stack. */
enum { MAX_DEPTH = 200, STAT_BLOCK = 512 };

/* Go, for one, makes folders that even their owner may not change. */
static void open_up(int parent_fd, const char *name, const struct stat *status)
{
    if ((status->st_mode & S_IRWXU) != S_IRWXU)
        fchmodat(parent_fd, name, (status->st_mode & ACCESSPERMS) | S_IRWXU, 0);
}

struct walk {
    tree_visitor *visit;
    void *context;
    int depth;
};

static int walk_entry(int directory_fd, const char *name, void *context)
{
    struct walk walk = *(const struct walk *)context;
    struct stat status;
    if (fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return errno == ENOENT ? 0 : -1;
    struct tree_entry entry = {directory_fd, name, S_ISREG(status.st_mode), status.st_size,
                               status.st_blocks * STAT_BLOCK};
    if (entry.is_file)
        entry.space /= larger(1, (int64_t)status.st_nlink);
    if (walk.visit(&entry, walk.context))
        return -1;
    if (!S_ISDIR(status.st_mode))
        return 0;
    errno = ELOOP;
    if (++walk.depth > MAX_DEPTH)
        return -1;
    return files_each_entry(directory_fd, name, walk_entry, &walk) && errno != ENOENT ? -1 : 0;
}

int files_walk_tree(const char *path, tree_visitor *visit, void *context)
{
    return walk_entry(AT_FDCWD, path, &(struct walk){visit, context, 0});
}

static int add_space(const struct tree_entry *entry, void *sum)
{
    *(int64_t *)sum += entry->space;
    return 0;
}

int64_t files_tree_bytes(const char *path)
{
    int64_t sum = 0;
    return files_walk_tree(path, add_space, &sum) ? INT64_MAX : sum;
}

struct removal {
    int top_fd; /* of the folder that is being emptied */
    int depth;
    bool *moved;
};

static int remove_entry(int directory_fd, const char *name, void *context)
{
    struct removal removal = *(const struct removal *)context;
    if (unlinkat(directory_fd, name, 0) == 0 || errno == ENOENT)
        return 0;
    /* Systems differ in the error that unlinking a directory gives. */
    struct stat status;
    if (fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISDIR(status.st_mode))
        return -1;
    open_up(directory_fd, name, &status);
    if (!removal.depth++)
        removal.top_fd = directory_fd;
    /* What lies too deep is moved to the top, for another pass. */
    if (removal.depth > MAX_DEPTH) {
        *removal.moved = true;
        return renameat(directory_fd, name, removal.top_fd, id_generate().text);
    }
    return files_each_entry(directory_fd, name, remove_entry, &removal)
               ? -1
               : unlinkat(directory_fd, name, AT_REMOVEDIR);
}

int files_empty_directory(int parent_fd, const char *name)
{
    struct stat status;
    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode))
        open_up(parent_fd, name, &status);
    for (bool moved = true; moved;) {
        moved = false;
        if (files_each_entry(parent_fd, name, remove_entry, &(struct removal){.moved = &moved}))
            return -1;
    }
    return 0;
}

int files_remove_tree(int parent_fd, const char *name)
{
    if (unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT)
        return 0;
    return files_empty_directory(parent_fd, name) ? -1 : unlinkat(parent_fd, name, AT_REMOVEDIR);
}
