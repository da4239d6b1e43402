#include "testfiles/file_set.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/content.h"
#include "os/os.h"
#include "testfiles/site_corpus.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finished files carry this time of modification, so any later write gives itself away. */
#define SEAL_TIME 1000000000
/* An access time in the future is never updated under relatime, so reading writes nothing. */
#define ACCESS_TIME_AHEAD (INT64_C(5) * 365 * 24 * 3600)
#define BLOCK (4 * KIB)
#define STRIDE (4 * MIB)
/* Write-back is awaited this far behind, so that a cancel never waits for much of it. */
#define MAX_IN_FLIGHT (4 * STRIDE)

enum { FILES_PER_SYNC = 256 };

static const char *const kind_names[FILE_SET_KINDS] = {"data", "text", "site"};

struct short_text file_set_name(struct file_set file_set)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s-%" PRId64, kind_names[file_set.kind], file_set.size);
    return name;
}

bool file_set_from_name(const char *name, struct file_set *file_set)
{
    const char *dash = strchr(name, '-');
    for (int kind = 0; dash && kind < FILE_SET_KINDS; kind++) {
        *file_set = (struct file_set){.kind = kind, .size = strtoll(dash + 1, NULL, 10)};
        if (file_set->size >= 0 && string_is(file_set_name(*file_set).text, name))
            return true;
    }
    return false;
}

static int64_t file_size(struct file_set file_set, int64_t index)
{
    return file_set.kind == FILE_SET_SITE ? site_file_size(index) : file_set.size;
}

static int64_t blocks_for(int64_t size)
{
    return divide_up(larger(1, size), BLOCK);
}

int64_t file_set_footprint(struct file_set file_set)
{
    if (file_set.kind != FILE_SET_SITE)
        return saturating_product(blocks_for(file_set.size), file_set.count * BLOCK);
    int64_t blocks = 0;
    for (int64_t index = 0; index < file_set.count; index++)
        blocks += blocks_for(site_file_size(index));
    return blocks * BLOCK;
}

static struct short_text file_name(int64_t index)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%" PRId64, index);
    return name;
}

static bool is_intact(int file_set_fd, struct file_set file_set, int64_t index)
{
    struct stat status;
    return fstatat(file_set_fd, file_name(index).text, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_size == file_size(file_set, index) &&
           status.st_mtime == SEAL_TIME;
}

int file_set_unseal(int fd)
{
    return futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_nsec = UTIME_NOW}});
}

static int open_file_set(int file_cache_fd, struct file_set file_set)
{
    return openat(file_cache_fd, file_set_name(file_set).text,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int64_t file_set_missing_bytes(int file_cache_fd, struct file_set file_set,
                               const struct cancel_token *cancel)
{
    int file_set_fd = open_file_set(file_cache_fd, file_set);
    int64_t missing = file_set_footprint(file_set);
    for (int64_t index = 0; file_set_fd >= 0 && index < file_set.count && !cancel_due(cancel);
         index++)
        if (is_intact(file_set_fd, file_set, index))
            missing -= blocks_for(file_size(file_set, index)) * BLOCK;
    files_close(&file_set_fd);
    return missing;
}

static int remove_unless_cancelled(int directory_fd, const char *name, void *cancel)
{
    return cancel_due(cancel) ? -1 : files_remove_tree(directory_fd, name);
}

int file_set_remove(int file_cache_fd, struct file_set file_set, const struct cancel_token *cancel)
{
    struct short_text name = file_set_name(file_set);
    files_each_entry(file_cache_fd, name.text, remove_unless_cancelled, (void *)cancel);
    return cancel_due(cancel) ? -1 : files_remove_tree(file_cache_fd, name.text);
}

static bool gives_up(const struct cancel_token *cancel)
{
    errno = ECANCELED;
    return cancel_due(cancel);
}

struct filling {
    const struct file_set_writer *writer;
    struct file_set file_set;
    int file_set_fd;
    char *block;
    struct {
        int fd;
        int64_t index;
    } drafts[FILES_PER_SYNC];
    int draft_count;
};

static int write_content(const struct filling *filling, int fd, int64_t index)
{
    const struct file_set_writer *writer = filling->writer;
    int64_t size = file_size(filling->file_set, index);
    struct content content = content_of_file(size, index, filling->file_set.kind == FILE_SET_TEXT);
    int64_t offset = 0;
    do {
        if (gives_up(writer->cancel))
            return -1;
        int64_t length = smaller(STRIDE, size - offset);
        if (filling->file_set.kind == FILE_SET_SITE)
            site_generate(index, filling->block); /* none is longer than a stride */
        else
            content_fill(content, offset, filling->block, (size_t)length);
        if (files_write_all(fd, filling->block, (size_t)length))
            return -1;
        sync_file_range(fd, offset, length, SYNC_FILE_RANGE_WRITE);
        /* This wait consumes a write error, which fsync would then not report again. */
        if (offset >= MAX_IN_FLIGHT &&
            sync_file_range(fd, offset - MAX_IN_FLIGHT, STRIDE, SYNC_FILE_RANGE_WAIT_BEFORE) &&
            (errno == EIO || errno == ENOSPC))
            return -1;
        writer->wrote(writer->context, blocks_for(length) * BLOCK);
        offset += length;
    } while (offset < size);

    const struct timespec times[] = {{.tv_sec = clock_unix_ms() / 1000 + ACCESS_TIME_AHEAD},
                                     {.tv_sec = SEAL_TIME}};
    return futimens(fd, times);
}

/* Syncing many files in a row costs little more than one: they share a journal commit. */
static int publish_drafts(struct filling *filling)
{
    for (int i = 0; i < filling->draft_count; i++) {
        if (fsync(filling->drafts[i].fd))
            return -1;
        /* Pages cached by writing are laid out differently from pages cached by reading. Dropping
         * them makes a file's first job measure the same thing as its later ones. */
        posix_fadvise(filling->drafts[i].fd, 0, 0, POSIX_FADV_DONTNEED);
    }
    for (; filling->draft_count; filling->draft_count--) {
        int last = filling->draft_count - 1;
        struct short_text name = file_name(filling->drafts[last].index);
        if (renameat(filling->writer->scratch_fd, name.text, filling->file_set_fd, name.text))
            return -1;
        files_close(&filling->drafts[last].fd);
    }
    return 0;
}

static int draft_file(struct filling *filling, int64_t index)
{
    struct short_text name = file_name(index);
    if (files_remove_tree(filling->file_set_fd, name.text))
        return -1;
    int fd = openat(filling->writer->scratch_fd, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    0644);
    if (fd < 0)
        return -1;
    filling->drafts[filling->draft_count].fd = fd;
    filling->drafts[filling->draft_count++].index = index;
    if (write_content(filling, fd, index))
        return -1;
    bool batch_full = filling->draft_count == FILES_PER_SYNC ||
                      filling->draft_count * filling->file_set.size >= MAX_IN_FLIGHT;
    return batch_full ? publish_drafts(filling) : 0;
}

int file_set_fill(const struct file_set_writer *writer, struct file_set file_set,
                  struct error *error)
{
    struct short_text name = file_set_name(file_set);
    /* Removes a link or a file that stands in the file set's place; fails on a directory. */
    unlinkat(writer->file_cache_fd, name.text, 0);
    bool failed = mkdirat(writer->file_cache_fd, name.text, 0755) && errno != EEXIST;
    struct filling filling = {.writer = writer,
                              .file_set = file_set,
                              .file_set_fd =
                                  failed ? -1 : open_file_set(writer->file_cache_fd, file_set),
                              .block = xmalloc(STRIDE)};
    failed = filling.file_set_fd < 0;
    for (int64_t index = 0; !failed && index < file_set.count; index++)
        failed = gives_up(writer->cancel) ||
                 (!is_intact(filling.file_set_fd, file_set, index) && draft_file(&filling, index));
    failed = failed || publish_drafts(&filling) ||
             files_sync_directory(writer->file_cache_fd, name.text);
    if (failed)
        error_from_errno(error, "cannot write the test files %s", name.text);

    for (int i = 0; i < filling.draft_count; i++)
        files_close(&filling.drafts[i].fd);
    files_close(&filling.file_set_fd);
    free(filling.block);
    return failed ? -1 : 0;
}
