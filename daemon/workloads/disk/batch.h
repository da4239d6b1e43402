/* Many small files in one system call: an io_uring chain of open, read and close for each, on
 * descriptors that never enter the process's table. */
#pragma once

#include "workloads/disk/blocking.h"

#define BATCH_FILES 64

struct batch;

bool batch_available(void);
/* A batch belongs to the thread that creates it. */
struct batch *batch_create(void);
/* Reads up to BATCH_FILES consecutive operations of one chunk each, one per lane. */
void batch_read(struct batch *batch, struct work *work, struct lane *lanes, int64_t first,
                int64_t count);
