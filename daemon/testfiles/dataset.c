#include "testfiles/dataset.h"

#include "base/numbers.h"
#include "base/random.h"
#include "runtimes/runtime.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SMALL_CHUNK (64 * KIB)

enum { MAX_CORPUS_FILES = 100000 };

static void list_generated(struct arena *arena, struct dataset *dataset,
                           const struct bench_case *bench, uint32_t owner)
{
    dataset->totals = case_file_totals(bench);
    /* Cases that run at once would otherwise share cached pages and the locks of files. */
    for (const char *letter = bench->alongside; letter && *letter; letter++)
        owner = (uint32_t)random_mix((uint64_t)owner << 8 | (unsigned char)*letter) | 1;
    FOR_EACH (size, bench->file_sizes) {
        struct file_set set = {bench->encoding == ENCODING_UTF8 ? FILE_SET_TEXT : FILE_SET_DATA,
                               *size, 0, dataset->changed_by_case || bench->alongside ? owner : 0};
        /* A size that is listed twice means two different files. */
        int64_t first = file_sets_count(&dataset->needed, set);
        set.count = first + bench->copies;
        file_sets_include(arena, &dataset->needed, set);
        LIST_ADD(arena, &dataset->groups,
                 {arena_strdup(arena, file_set_name(set).text), *size, first, bench->copies});
    }
}

static void list_site(struct arena *arena, struct dataset *dataset)
{
    struct file_set set = {.kind = FILE_SET_SITE, .count = SITE_FILES};
    file_sets_include(arena, &dataset->needed, set);
    for (int i = 0; i < SITE_FILES; i++)
        LIST_ADD(arena, &dataset->files,
                 {arena_printf(arena, "%s/%d", file_set_name(set).text, i), site_file_size(i)});
}

/* A walk through a user's own tree, which is only ever read. It does not follow symbolic links, and
 * leaves our own test files out. */
struct walk {
    struct arena *arena;
    const char *path;
    struct listed_files *files;
    struct error *error;
    const struct cancel_token *cancel;
};

struct listing {
    struct listed_files files;
    struct error error;
};

static int visit_entry(int directory_fd, const char *name, void *context);

static int descend(int parent_fd, const char *name, struct walk *walk)
{
    if (files_each_entry(parent_fd, name, visit_entry, walk) == 0)
        return 0;
    return walk->error->kind ? -1 : error_from_errno(walk->error, "cannot list %s", walk->path);
}

static int visit_entry(int directory_fd, const char *name, void *context)
{
    struct walk walk = *(const struct walk *)context;
    walk.path = arena_printf(walk.arena, "%s/%s", walk.path, name);
    struct stat status;
    if (cancel_due(walk.cancel) || fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return error_from_errno(walk.error, "cannot look at %s", walk.path);
    if (!utf8_is_valid(name, strlen(name)) || strlen(walk.path) >= PATH_MAX)
        return error_at(walk.error, ERROR_INVALID, "corpus",
                        "the name of %.200s is too long or not UTF-8; rename it", walk.path);
    if (S_ISDIR(status.st_mode) && !string_is(name, FILE_CACHE_FOLDER))
        return descend(directory_fd, name, &walk);
    if (S_ISREG(status.st_mode))
        LIST_ADD(walk.arena, walk.files, {walk.path, status.st_size});
    if (walk.files->count > MAX_CORPUS_FILES)
        return error_at(walk.error, ERROR_INVALID, "corpus",
                        "the corpus has more than %d files; offer a part of it", MAX_CORPUS_FILES);
    return 0;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct listed_file *)a)->path, ((const struct listed_file *)b)->path);
}

static int list_corpus(struct walk walk)
{
    /* The final dot lets the administrator's own path be a link. */
    if (descend(AT_FDCWD, arena_printf(walk.arena, "%s/.", walk.path), &walk))
        return -1;
    if (!walk.files->count)
        return error_at(walk.error, ERROR_INVALID, "corpus", "the corpus %s holds no files",
                        walk.path);
    LIST_SORT(walk.files, by_path);
    return 0;
}

static int take_corpus(struct arena *arena, struct dataset *dataset, struct corpora *corpora,
                       const char *directory, struct error *error)
{
    struct listing *listing = index_get(&corpora->listings, directory);
    if (!listing) {
        listing = ARENA_NEW(arena, struct listing, 1);
        index_set(arena, &corpora->listings, directory, listing);
        list_corpus(
            (struct walk){arena, directory, &listing->files, &listing->error, corpora->cancel});
    }
    dataset->files = listing->files;
    *error = listing->error;
    return error->kind ? -1 : 0;
}

int dataset_init(struct arena *arena, struct dataset *dataset, const struct bench_case *bench,
                 const struct file_cache *file_cache, struct corpora *corpora, struct error *error)
{
    *dataset = (struct dataset){.directory_fd = file_cache ? file_cache->fd : -1,
                                .made_by_case = case_traits(bench) & TRAIT_MAKES_FILES,
                                .changed_by_case = case_traits(bench) & TRAIT_CHANGES_FILES};
    /* ext4 walks all the blocks of a large page for each write into it, which makes small writes
     * three times slower. A file that small writes have brought into the cache has small pages. */
    dataset->in_small_pages =
        dataset->changed_by_case && bench->chunk_size < SMALL_CHUNK && !bench->chunk_word;
    const char *directory = map_get_text(corpora->directories, bench->corpus);
    if (!bench->corpus)
        list_generated(arena, dataset, bench, file_cache ? file_cache->owner : 1);
    else if (string_is(bench->corpus, SITE_CORPUS))
        list_site(arena, dataset);
    else if (!directory)
        return error_at(error, ERROR_INVALID, "corpus", "this machine has no corpus named %s",
                        bench->corpus);
    else if (take_corpus(arena, dataset, corpora, directory, error))
        return -1;

    if (dataset->made_by_case)
        dataset->needed = (struct file_sets){0};
    FOR_EACH (file, dataset->files) {
        dataset->totals.count++;
        dataset->totals.bytes += file->size;
        dataset->totals.largest = larger(dataset->totals.largest, file->size);
    }
    return 0;
}

static int visit_file(const struct dataset *dataset, const char *path, int flags, int64_t size,
                      file_visitor *visit, void *context, struct error *error)
{
    int fd =
        openat(dataset->directory_fd, path, flags | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool failed = fd < 0 || visit(fd, size, context);
    files_close(&fd);
    return failed ? error_from_errno(error, "cannot use the file %s", path) : 0;
}

struct tree_visit {
    file_visitor *visit;
    void *context;
};

/* A file that cannot be opened is of no use to the case either. */
static int visit_in_tree(const struct tree_entry *entry, void *context)
{
    const struct tree_visit *tree = context;
    int fd = entry->is_file ? openat(entry->directory_fd, entry->name,
                                     O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                            : -1;
    int result = fd < 0 ? 0 : tree->visit(fd, entry->size, tree->context);
    files_close(&fd);
    return result;
}

int dataset_each_file(const struct dataset *dataset, int flags, file_visitor *visit, void *context,
                      struct error *error)
{
    if (dataset->made_by_case)
        return 0;
    if (dataset->tree &&
        files_walk_tree(dataset->tree, visit_in_tree, &(struct tree_visit){visit, context}))
        return errno == ELOOP
                   ? error_set(error, ERROR_INVALID, "the checkout's folders are nested too deeply")
                   : error_from_errno(error, "cannot use the files of the checkout");
    FOR_EACH (file, dataset->files)
        if (visit_file(dataset, file->path, flags, file->size, visit, context, error))
            return -1;
    FOR_EACH (group, dataset->groups) {
        for (int64_t index = group->first; index < group->first + group->count; index++) {
            char path[96];
            snprintf(path, sizeof path, "%s/%" PRId64, group->directory, index);
            if (visit_file(dataset, path, flags, group->size, visit, context, error))
                return -1;
        }
    }
    return 0;
}
