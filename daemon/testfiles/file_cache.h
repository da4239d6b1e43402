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
    int64_t quota;       /* for test files */
    int64_t total_quota; /* for those and the job's output together */
    struct file_sets needed;
    int64_t needed_bytes;
    int64_t output_bytes; /* of the largest sample, since each is deleted before the next */
    uint32_t owner;       /* of the file sets that only this job uses */
    bool provided;
    struct short_text scratch;
    struct file_set_writer writer;
};

/* With a quota of NONE, test files get 32 GiB and output may have all the free space. */
struct file_cache *file_cache_open(const char *target_directory, int64_t quota_bytes,
                                   struct error *error);
/* Releases the files. Accepts NULL. */
void file_cache_close(struct file_cache *cache);

/* The space of the test files that are reserved, and of these sets too. */
int64_t file_cache_bytes_with(const struct file_cache *cache, const struct file_sets *sets);
/* A case's sets and the output of one of its samples must fit the quota and the free space,
 * together with all that is reserved already. The error names no field. */
int file_cache_check_room(const struct file_cache *cache, const struct file_sets *sets,
                          int64_t output_bytes, struct error *error);
void file_cache_reserve(struct file_cache *cache, const struct file_sets *sets,
                        int64_t output_bytes);

/* Makes the reserved files exist, and locks them until the cache is closed. It deletes idle ones to
 * make room for them and for the output. */
int file_cache_provide(struct file_cache *cache, const struct cancel_token *cancel,
                       struct file_cache_observer observer, struct error *error);
/* The name of an empty folder for this job, within the cache. It is deleted on closing. */
const char *file_cache_scratch(struct file_cache *cache, struct error *error);
/* Removes the scratch folders of jobs that died. */
void file_cache_sweep(struct file_cache *cache);
