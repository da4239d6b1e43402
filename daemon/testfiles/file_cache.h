/* One job's view of the test files in one target. They live in a folder of ours there, and are
 * reused between jobs and daemons. To stay under the quota, the least recently used are deleted.
 *
 * Byte ranges of one lock file say who is using what, so a crash releases everything. */
#pragma once

#include "testfiles/file_set.h"

#define FILE_CACHE_FOLDER "benchd-files"

struct file_cache {
    struct arena arena;
    const char *path;
    int fd;
    int lock_fd;
    int64_t quota;
    struct file_sets needed;
    int64_t needed_bytes;
    struct short_text scratch;
    struct file_set_writer writer;
};

struct file_cache *file_cache_open(const char *target_directory, int64_t quota_bytes,
                                   struct error *error);
/* Releases the files. Accepts NULL. */
void file_cache_close(struct file_cache *cache);

/* The sets must fit the quota and the free space, together with all that is reserved already. */
int file_cache_check_room(const struct file_cache *cache, const struct file_sets *sets,
                          struct error *error);
void file_cache_reserve(struct file_cache *cache, const struct file_sets *sets);
/* Output is removed after each sample, so it needs free space but no quota. */
int file_cache_check_output_room(const struct file_cache *cache, int64_t bytes,
                                 struct error *error);

/* Makes the reserved files exist, and locks them until the cache is closed. */
int file_cache_provide(struct file_cache *cache, const struct cancel_token *cancel,
                       struct file_cache_observer observer, struct error *error);
/* The name of an empty folder for this job, within the cache. It is deleted on closing. */
const char *file_cache_scratch(struct file_cache *cache, struct error *error);
/* Removes the scratch folders of jobs that died. */
void file_cache_sweep(struct file_cache *cache);
