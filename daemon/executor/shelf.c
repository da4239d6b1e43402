#include "executor/shelf.h"

#include "base/clock.h"
#include "base/content.h"
#include "base/files.h"
#include "base/numbers.h"
#include "executor/site_corpus.h"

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
#define MOST_IN_FLIGHT (4 * STRIDE)

enum { FILES_PER_SYNC = 256 };

static const char *const kind_names[SHELF_KINDS] = {"data", "text", "site"};

struct short_text shelf_name(struct shelf shelf)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s-%" PRId64, kind_names[shelf.kind], shelf.size);
    return name;
}

bool shelf_from_name(const char *name, struct shelf *shelf)
{
    const char *dash = strchr(name, '-');
    for (int kind = 0; dash && kind < SHELF_KINDS; kind++) {
        *shelf = (struct shelf){.kind = kind, .size = strtoll(dash + 1, NULL, 10)};
        if (shelf->size >= 0 && string_is(shelf_name(*shelf).text, name))
            return true;
    }
    return false;
}

static int64_t file_size(struct shelf shelf, int64_t index)
{
    return shelf.kind == SHELF_SITE ? site_file_size(index) : shelf.size;
}

static int64_t blocks_for(int64_t size)
{
    return divide_up(larger(1, size), BLOCK);
}

int64_t shelf_footprint(struct shelf shelf)
{
    if (shelf.kind != SHELF_SITE)
        return saturating_product(blocks_for(shelf.size), shelf.count * BLOCK);
    int64_t blocks = 0;
    for (int64_t index = 0; index < shelf.count; index++)
        blocks += blocks_for(site_file_size(index));
    return blocks * BLOCK;
}

static struct short_text file_name(int64_t index)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%" PRId64, index);
    return name;
}

static bool is_intact(int shelf_fd, struct shelf shelf, int64_t index)
{
    struct stat status;
    return fstatat(shelf_fd, file_name(index).text, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_size == file_size(shelf, index) &&
           status.st_mtime == SEAL_TIME;
}

int shelf_unseal(int fd)
{
    return futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_nsec = UTIME_NOW}});
}

static int open_shelf(int stock_fd, struct shelf shelf)
{
    return openat(stock_fd, shelf_name(shelf).text,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int64_t shelf_missing_bytes(int stock_fd, struct shelf shelf, const struct halt *halt)
{
    int shelf_fd = open_shelf(stock_fd, shelf);
    int64_t missing = shelf_footprint(shelf);
    for (int64_t index = 0; shelf_fd >= 0 && index < shelf.count && !halt_due(halt); index++)
        if (is_intact(shelf_fd, shelf, index))
            missing -= blocks_for(file_size(shelf, index)) * BLOCK;
    files_close(&shelf_fd);
    return missing;
}

static int remove_unless_halted(int directory_fd, const char *name, void *halt)
{
    return halt_due(halt) ? -1 : files_remove_tree(directory_fd, name);
}

int shelf_remove(int stock_fd, struct shelf shelf, const struct halt *halt)
{
    struct short_text name = shelf_name(shelf);
    files_each_entry(stock_fd, name.text, remove_unless_halted, (void *)halt);
    return halt_due(halt) ? -1 : files_remove_tree(stock_fd, name.text);
}

static bool gives_up(const struct halt *halt)
{
    errno = ECANCELED;
    return halt_due(halt);
}

struct filling {
    const struct shelf_writer *writer;
    struct shelf shelf;
    int shelf_fd;
    char *block;
    struct {
        int fd;
        int64_t index;
    } drafts[FILES_PER_SYNC];
    int draft_count;
};

static int write_content(const struct filling *filling, int fd, int64_t index)
{
    const struct shelf_writer *writer = filling->writer;
    int64_t size = file_size(filling->shelf, index);
    struct content content = content_of_file(size, index, filling->shelf.kind == SHELF_TEXT);
    int64_t offset = 0;
    do {
        if (gives_up(writer->halt))
            return -1;
        int64_t length = smaller(STRIDE, size - offset);
        if (filling->shelf.kind == SHELF_SITE)
            site_generate(index, filling->block); /* none is longer than a stride */
        else
            content_fill(content, offset, filling->block, (size_t)length);
        if (files_write_all(fd, filling->block, (size_t)length))
            return -1;
        sync_file_range(fd, offset, length, SYNC_FILE_RANGE_WRITE);
        /* This wait consumes a write error, which fsync would then not report again. */
        if (offset >= MOST_IN_FLIGHT &&
            sync_file_range(fd, offset - MOST_IN_FLIGHT, STRIDE, SYNC_FILE_RANGE_WAIT_BEFORE) &&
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
static int shelve_drafts(struct filling *filling)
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
        if (renameat(filling->writer->scratch_fd, name.text, filling->shelf_fd, name.text))
            return -1;
        files_close(&filling->drafts[last].fd);
    }
    return 0;
}

static int draft_file(struct filling *filling, int64_t index)
{
    struct short_text name = file_name(index);
    if (files_remove_tree(filling->shelf_fd, name.text))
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
                      filling->draft_count * filling->shelf.size >= MOST_IN_FLIGHT;
    return batch_full ? shelve_drafts(filling) : 0;
}

int shelf_fill(const struct shelf_writer *writer, struct shelf shelf, struct error *error)
{
    struct short_text name = shelf_name(shelf);
    /* Removes a link or a file that stands in the shelf's place; fails on a directory. */
    unlinkat(writer->stock_fd, name.text, 0);
    bool failed = mkdirat(writer->stock_fd, name.text, 0755) && errno != EEXIST;
    struct filling filling = {.writer = writer,
                              .shelf = shelf,
                              .shelf_fd = failed ? -1 : open_shelf(writer->stock_fd, shelf),
                              .block = xmalloc(STRIDE)};
    failed = filling.shelf_fd < 0;
    for (int64_t index = 0; !failed && index < shelf.count; index++)
        failed = gives_up(writer->halt) ||
                 (!is_intact(filling.shelf_fd, shelf, index) && draft_file(&filling, index));
    failed = failed || shelve_drafts(&filling) || files_sync_directory(writer->stock_fd, name.text);
    if (failed)
        error_from_errno(error, "cannot write the test files %s", name.text);

    for (int i = 0; i < filling.draft_count; i++)
        files_close(&filling.drafts[i].fd);
    files_close(&filling.shelf_fd);
    free(filling.block);
    return failed ? -1 : 0;
}
