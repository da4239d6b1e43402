/* What `threads` and `tuned` share: a thread team that takes small files in batches and large ones
 * in slices, on demand, so that all threads end together. */
#pragma once

#include "workloads/disk/blocking.h"

/* Reads `count` consecutive operations, none of them larger than a chunk. */
typedef void split_batch_reader(struct work *work, int64_t thread, int64_t first, int64_t count);

struct split_plan {
    int64_t threads; /* thread N uses the lanes from N * lanes_per_thread */
    int64_t lanes_per_thread;
    bool whole_files;               /* none is split */
    int64_t batch;                  /* most small files taken at once */
    split_batch_reader *read_batch; /* NULL for blocking calls */
};

struct split;

struct split *split_create(struct work *work, struct split_plan plan);
void split_iterate(struct split *split);
