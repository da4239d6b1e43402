/* What `read` and `write` share: their strategies, and most of what happens off the clock. */
#pragma once

#include "workloads/disk/transfer.h"

/* Ends with NULL. */
extern const struct strategy *const disk_strategies[];
extern const struct strategy disk_async, disk_stream, disk_threads, disk_mmap, disk_io_uring,
    disk_tuned;

void disk_set_up(struct work *work);
void disk_prepare(struct work *work);
void disk_settle(struct work *work);
/* Chunks in one iteration; an empty file counts as one. */
int64_t disk_count_chunks(const struct work *work);
/* The plan of a strategy that has one chunk in each lane. */
void disk_plan_lane_per_chunk(struct work *work);

/* Reads up to BATCH_FILES consecutive operations of one chunk each in one system call: an io_uring
 * chain of open, read and close for each, on descriptors that never enter the process's table.
 * The first call makes *batch, which then belongs to the calling thread. */
enum { BATCH_FILES = 64 };
struct batch;
bool batch_available(void);
void batch_read(struct batch **batch, struct work *work, struct lane *lanes, int64_t first,
                int64_t count);
