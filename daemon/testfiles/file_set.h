/* A file set is a directory of test files of one kind and size, named 0, 1, 2 and so on. A case
 * that needs N such files takes the first N, so jobs share them. */
#pragma once

#include "base/units.h"
#include "os/os.h"

enum file_set_kind { FILE_SET_DATA, FILE_SET_TEXT, FILE_SET_SITE, FILE_SET_KINDS };

struct file_set {
    enum file_set_kind kind;
    int64_t size; /* 0 for the site, whose files each have their own */
    int64_t count;
};

/* Each kind and size at most once. A zeroed one is empty. */
struct file_sets {
    DEFINE_LIST(file_set_pointers, struct file_set *) list;
    struct index by_name;
};

/* How many files of that kind and size the sets have. */
int64_t file_sets_count(const struct file_sets *sets, struct file_set like);
/* Raises that count to at least the set's. */
void file_sets_include(struct arena *arena, struct file_sets *sets, struct file_set set);

struct short_text file_set_name(struct file_set set);
/* False for a name that is not a file set's. Leaves the count at 0. */
bool file_set_from_name(const char *name, struct file_set *set);
/* Disk space, in whole blocks. */
int64_t file_set_footprint(struct file_set set);

/* The rest work in the directory of a file cache, and give up when the cancel token is due. */

/* The space for the files that are absent, or were changed after we wrote them. */
int64_t file_set_missing_bytes(int cache_fd, struct file_set set,
                               const struct cancel_token *cancel);
int file_set_remove(int cache_fd, struct file_set set, const struct cancel_token *cancel);
/* Reads the files, and makes those with wrong content count as missing. */
void file_set_verify(int cache_fd, struct file_set set, const struct cancel_token *cancel);

struct file_set_writer {
    int cache_fd;
    int scratch_fd; /* a file moves from here into its set once it is complete and on the disk */
    const struct cancel_token *cancel;
    void (*wrote)(void *context, int64_t footprint);
    void *context;
};

/* Writes the missing files and leaves nothing dirty or cached. */
int file_set_fill(const struct file_set_writer *writer, struct file_set set, struct error *error);
