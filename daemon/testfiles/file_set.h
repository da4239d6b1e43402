/* A file set is a directory of test files of one kind and size, named 0, 1, 2 and so on. A case
 * that needs N such files takes the first N, so jobs share them. */
#pragma once

#include "base/units.h"
#include "os/os.h"

/* The start of the name of whatever belongs to one job. Its number follows. */
#define SCRATCH_PREFIX "scratch-"

enum file_set_kind { FILE_SET_DATA, FILE_SET_TEXT, FILE_SET_SITE, FILE_SET_KINDS };

struct file_set {
    enum file_set_kind kind;
    int64_t size; /* 0 for the site, whose files each have their own */
    int64_t count;
    /* 0 when jobs share it. A job that writes into its files has a set of its own, with a number.
     */
    uint32_t owner;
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

/* Reads the files, and makes those with wrong content count as missing. */
void file_set_verify(int cache_fd, struct file_set set, const struct cancel_token *cancel);

struct file_cache_observer {
    void (*progress)(void *context, int64_t bytes_written, int64_t bytes_to_write);
    void *context;
};

/* The functions that take a writer give up when its cancel token is due. */
struct file_set_writer {
    int cache_fd;
    int scratch_fd; /* a file moves from here into its set once it is complete and on the disk */
    const struct cancel_token *cancel;
    struct file_cache_observer observer;
    int64_t bytes_written;
    int64_t bytes_to_write;
};

/* The space for the files that are absent, or were changed after we wrote them. */
int64_t file_set_missing_bytes(const struct file_set_writer *writer, struct file_set set);
int file_set_remove(const struct file_set_writer *writer, struct file_set set);
/* Writes the missing files and leaves nothing dirty or cached. */
int file_set_fill(struct file_set_writer *writer, struct file_set set, struct error *error);

/* The corpus `site`: a made-up documentation site of HTML, CSS, JavaScript, SVG and fonts. It is
 * built with integer arithmetic only, so it is the same on every machine. Runs on it are compared
 * across releases, so it must never change. */
#define SITE_FILES 170
int64_t site_file_size(int64_t index);
/* Fills site_file_size(index) bytes. */
void site_generate(int64_t index, char *out);
