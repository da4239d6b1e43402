/* A file set is a directory of test files of one kind and size, named 0, 1, 2 and so on. A case
 * that needs N such files takes the first N, so jobs share them. */
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "os/os.h"

enum file_set_kind { FILE_SET_DATA, FILE_SET_TEXT, FILE_SET_SITE, FILE_SET_KINDS };

struct file_set {
    enum file_set_kind kind;
    int64_t size; /* 0 for the site, whose files each have their own */
    int64_t count;
};

struct short_text file_set_name(struct file_set file_set);
/* False for a name that is not a file set's. Leaves the count at 0. */
bool file_set_from_name(const char *name, struct file_set *file_set);
/* Disk space, in whole blocks. */
int64_t file_set_footprint(struct file_set file_set);
/* The space for files that are absent, or were changed after we wrote them. Both give up when the
 * cancel token is due. */
int64_t file_set_missing_bytes(int file_cache_fd, struct file_set file_set,
                               const struct cancel_token *cancel);
int file_set_remove(int file_cache_fd, struct file_set file_set, const struct cancel_token *cancel);

struct file_set_writer {
    int file_cache_fd;
    int scratch_fd; /* files move to the file set only once they are complete and on the disk */
    const struct cancel_token *cancel;
    void (*wrote)(void *context, int64_t footprint);
    void *context;
};

/* Writes the missing files and leaves nothing dirty or cached. */
int file_set_fill(const struct file_set_writer *writer, struct file_set file_set,
                  struct error *error);
/* Makes an open test file count as missing. */
int file_set_unseal(int fd);
