/* The files that one case reads or writes. */
#pragma once

#include "testfiles/file_cache.h"

struct dataset {
    int directory_fd;  /* borrowed; the paths are relative to it */
    json_t *groups;    /* "file_groups" of the worker protocol */
    json_t *files;     /* or else its "files" */
    json_t *file_sets; /* what it needs of the file cache */
    bool written;      /* by the case itself, so none exists beforehand */
    int64_t file_count;
    int64_t bytes;
    int64_t largest_file;
};

/* `corpora` maps names to directories. Without a `file_cache` the files are only listed. Needs fini
 * even on failure. */
int dataset_init(struct dataset *dataset, const json_t *settings,
                 const struct file_cache *file_cache, const json_t *corpora, struct error *error);
void dataset_fini(struct dataset *dataset);

typedef int dataset_visitor(int fd, int64_t size, void *context);

/* Opens each file in turn. Stops at a visitor that fails, which must leave errno set. */
int dataset_each_file(const struct dataset *dataset, dataset_visitor *visit, void *context,
                      struct error *error);
