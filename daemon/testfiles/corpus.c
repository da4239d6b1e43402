#include "testfiles/corpus.h"

#include "base/utf8.h"
#include "os/os.h"
#include "testfiles/file_cache.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct walk {
    const char *path;
    json_t *files;
    struct error *error;
};

static int visit(int directory_fd, const char *name, void *context);

static int descend(int parent_fd, const char *name, struct walk *walk)
{
    if (files_each_entry(parent_fd, name, visit, walk) == 0)
        return 0;
    return walk->error->kind ? -1 : error_from_errno(walk->error, "cannot list %s", walk->path);
}

static int take(int directory_fd, const char *name, struct walk *walk)
{
    struct stat status;
    if (fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return error_from_errno(walk->error, "cannot look at %s", walk->path);
    if (!utf8_is_valid(name, strlen(name)) || strlen(walk->path) >= PATH_MAX)
        return error_at(walk->error, ERROR_INVALID, "corpus",
                        "the name of %.200s is too long or not UTF-8; rename it", walk->path);
    if (S_ISDIR(status.st_mode) && !string_is(name, FILE_CACHE_FOLDER))
        return descend(directory_fd, name, walk);
    if (S_ISREG(status.st_mode))
        json_array_append_new(walk->files, json_pack("{s:s, s:I}", "path", walk->path, "size",
                                                     (json_int_t)status.st_size));
    if (json_array_size(walk->files) > CORPUS_MAX_FILES)
        return error_at(walk->error, ERROR_INVALID, "corpus",
                        "the corpus has more than %d files; offer a part of it", CORPUS_MAX_FILES);
    return 0;
}

static int visit(int directory_fd, const char *name, void *context)
{
    const struct walk *parent = context;
    char *path = xasprintf("%s/%s", parent->path, name);
    int result = take(directory_fd, name, &(struct walk){path, parent->files, parent->error});
    free(path);
    return result;
}

static int by_path(const json_t *a, const json_t *b)
{
    return strcmp(json_get_text(a, "path"), json_get_text(b, "path"));
}

json_t *corpus_list(const char *directory, struct error *error)
{
    json_t *files = json_array();
    /* The administrator's own path may be a link. */
    char *root = xasprintf("%s/.", directory);
    error->kind = ERROR_NONE;
    if (!descend(AT_FDCWD, root, &(struct walk){directory, files, error}) &&
        !json_array_size(files))
        error_at(error, ERROR_INVALID, "corpus", "the corpus %s holds no files", directory);
    free(root);
    if (error->kind) {
        json_decref(files);
        return NULL;
    }
    json_sort(files, by_path);
    return files;
}
