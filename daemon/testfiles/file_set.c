#include "testfiles/file_set.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/content.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finished files carry this time of modification, so that any later write can be noticed. */
#define FINISHED_TIME 1000000000
/* An access time in the future is never updated under relatime, so reading writes nothing. */
#define ACCESS_TIME_AHEAD (INT64_C(5) * 365 * 24 * 3600)
#define BLOCK (4 * KIB)
#define STRIDE (4 * MIB)
/* Write-back is awaited this far behind, so that a cancel never waits for much of it. */
#define MAX_IN_FLIGHT (4 * STRIDE)

enum { FILES_PER_SYNC = 256 };

static const char *const kind_names[FILE_SET_KINDS] = {"data", "text", "site"};

struct short_text file_set_name(struct file_set set)
{
    if (set.owner)
        return short_printf(SCRATCH_PREFIX "%" PRIu32 "-%" PRId64, set.owner, set.size);
    return short_printf("%s-%" PRId64, kind_names[set.kind], set.size);
}

int64_t file_sets_count(const struct file_sets *sets, struct file_set like)
{
    const struct file_set *present = index_get(&sets->by_name, file_set_name(like).text);
    return present ? present->count : 0;
}

void file_sets_include(struct arena *arena, struct file_sets *sets, struct file_set set)
{
    struct short_text name = file_set_name(set);
    struct file_set *present = index_get(&sets->by_name, name.text);
    if (!present) {
        present = *LIST_ADD(arena, &sets->list, ARENA_NEW(arena, struct file_set, 1));
        index_set(arena, &sets->by_name, arena_strdup(arena, name.text), present);
    }
    if (set.count >= present->count)
        *present = set;
}

bool file_set_from_name(const char *name, struct file_set *set)
{
    const char *dash = strchr(name, '-');
    for (int kind = 0; dash && kind < FILE_SET_KINDS; kind++) {
        *set = (struct file_set){.kind = kind, .size = strtoll(dash + 1, NULL, 10)};
        if (set->size >= 0 && string_is(file_set_name(*set).text, name))
            return true;
    }
    return false;
}

static int64_t file_size(struct file_set set, int64_t index)
{
    return set.kind == FILE_SET_SITE ? site_file_size(index) : set.size;
}

static int64_t blocks_for(int64_t size)
{
    return divide_up(larger(1, size), BLOCK);
}

int64_t file_set_footprint(struct file_set set)
{
    if (set.kind != FILE_SET_SITE)
        return saturating_product(blocks_for(set.size), set.count * BLOCK);
    int64_t blocks = 0;
    for (int64_t index = 0; index < set.count; index++)
        blocks += blocks_for(site_file_size(index));
    return blocks * BLOCK;
}

static struct short_text file_name(int64_t index)
{
    return short_printf("%" PRId64, index);
}

static bool is_intact(int set_fd, struct file_set set, int64_t index)
{
    struct stat status;
    return fstatat(set_fd, file_name(index).text, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_size == file_size(set, index) &&
           status.st_mtime == FINISHED_TIME;
}

static int open_file_set(int cache_fd, struct file_set set)
{
    return openat(cache_fd, file_set_name(set).text,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int64_t file_set_missing_bytes(const struct file_set_writer *writer, struct file_set set)
{
    const struct cancel_token *cancel = writer->cancel;
    int set_fd = open_file_set(writer->cache_fd, set);
    int64_t missing = file_set_footprint(set);
    for (int64_t index = 0; set_fd >= 0 && index < set.count && !cancel_due(cancel); index++)
        if (is_intact(set_fd, set, index))
            missing -= blocks_for(file_size(set, index)) * BLOCK;
    files_close(&set_fd);
    return missing;
}

static int remove_unless_cancelled(int directory_fd, const char *name, void *cancel)
{
    return cancel_due(cancel) ? -1 : files_remove_tree(directory_fd, name);
}

int file_set_remove(const struct file_set_writer *writer, struct file_set set)
{
    struct short_text name = file_set_name(set);
    files_each_entry(writer->cache_fd, name.text, remove_unless_cancelled, (void *)writer->cancel);
    return remove_unless_cancelled(writer->cache_fd, name.text, (void *)writer->cancel);
}

void file_set_verify(int cache_fd, struct file_set set, const struct cancel_token *cancel)
{
    /* No worker compares the site with what it should hold, so it cannot make a check fail. */
    int set_fd = set.kind == FILE_SET_SITE ? -1 : open_file_set(cache_fd, set);
    char *block = xmalloc(STRIDE);
    for (int64_t index = 0; set_fd >= 0 && index < set.count && !cancel_due(cancel); index++) {
        int fd =
            openat(set_fd, file_name(index).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        struct content content = content_of_file(set.size, index, set.kind == FILE_SET_TEXT);
        bool wrong = false;
        for (int64_t offset = 0, got;
             fd >= 0 && !wrong && !cancel_due(cancel) && (got = read(fd, block, STRIDE)) > 0;
             offset += got)
            wrong = content_find_mismatch(content, offset, block, (size_t)got) >= 0;
        if (wrong)
            futimens(fd, NULL);
        files_close(&fd);
    }
    free(block);
    files_close(&set_fd);
}

struct filling {
    struct file_set_writer *writer;
    struct file_set set;
    int set_fd;
    char *block;
    int draft_fds[FILES_PER_SYNC];
    int64_t draft_indexes[FILES_PER_SYNC];
    int draft_count;
};

static int write_content(const struct filling *filling, int fd, int64_t index)
{
    struct file_set_writer *writer = filling->writer;
    int64_t size = file_size(filling->set, index);
    struct content content = content_of_file(size, index, filling->set.kind == FILE_SET_TEXT);
    int64_t offset = 0;
    do {
        if (cancel_due(writer->cancel))
            return -1;
        int64_t length = smaller(STRIDE, size - offset);
        if (filling->set.kind == FILE_SET_SITE)
            site_generate(index, filling->block); /* none is longer than a stride */
        else
            content_fill(content, offset, filling->block, (size_t)length);
        if (files_write_all(fd, filling->block, (size_t)length))
            return -1;
        files_start_writeback(fd, offset, length);
        if (offset >= MAX_IN_FLIGHT && files_await_writeback(fd, offset - MAX_IN_FLIGHT, STRIDE))
            return -1;
        writer->bytes_written += blocks_for(length) * BLOCK;
        writer->observer.progress(writer->observer.context, writer->bytes_written,
                                  writer->bytes_to_write);
        offset += length;
    } while (offset < size);

    const struct timespec times[] = {{.tv_sec = clock_unix_ms() / 1000 + ACCESS_TIME_AHEAD},
                                     {.tv_sec = FINISHED_TIME}};
    return futimens(fd, times);
}

/* Syncing many files in a row costs little more than one: they share a journal commit. */
static int publish_drafts(struct filling *filling)
{
    for (int i = 0; i < filling->draft_count; i++) {
        if (fsync(filling->draft_fds[i]))
            return -1;
        /* Pages cached by writing are laid out differently from pages cached by reading. Dropping
         * them makes a file's first job measure the same thing as its later ones. */
        files_drop_cached_pages(filling->draft_fds[i], 0, 0);
    }
    for (; filling->draft_count; filling->draft_count--) {
        int last = filling->draft_count - 1;
        struct short_text name = file_name(filling->draft_indexes[last]);
        if (renameat(filling->writer->scratch_fd, name.text, filling->set_fd, name.text))
            return -1;
        files_close(&filling->draft_fds[last]);
    }
    return 0;
}

static int draft_file(struct filling *filling, int64_t index)
{
    struct short_text name = file_name(index);
    if (files_remove_tree(filling->set_fd, name.text))
        return -1;
    int fd = openat(filling->writer->scratch_fd, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    0644);
    if (fd < 0)
        return -1;
    filling->draft_fds[filling->draft_count] = fd;
    filling->draft_indexes[filling->draft_count++] = index;
    if (write_content(filling, fd, index))
        return -1;
    bool batch_full = filling->draft_count == FILES_PER_SYNC ||
                      filling->draft_count * filling->set.size >= MAX_IN_FLIGHT;
    return batch_full ? publish_drafts(filling) : 0;
}

int file_set_fill(struct file_set_writer *writer, struct file_set set, struct error *error)
{
    struct short_text name = file_set_name(set);
    /* Removes a link or a file that stands in the file set's place; fails on a directory. */
    unlinkat(writer->cache_fd, name.text, 0);
    bool exists = mkdirat(writer->cache_fd, name.text, 0755) == 0 || errno == EEXIST;
    int set_fd = exists ? open_file_set(writer->cache_fd, set) : -1;
    struct filling filling = {writer, set, set_fd, .block = xmalloc(STRIDE)};
    bool failed = set_fd < 0;
    for (int64_t index = 0; !failed && index < set.count; index++)
        failed = cancel_due(writer->cancel) ||
                 (!is_intact(set_fd, set, index) && draft_file(&filling, index));
    failed =
        failed || publish_drafts(&filling) || files_sync_directory(writer->cache_fd, name.text);
    if (failed)
        error_from_errno(error, "cannot write the test files %s", name.text);

    for (int i = 0; i < filling.draft_count; i++)
        files_close(&filling.draft_fds[i]);
    files_close(&filling.set_fd);
    free(filling.block);
    return failed ? -1 : 0;
}
