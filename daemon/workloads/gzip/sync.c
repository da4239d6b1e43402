/* Reads, compresses and writes one file after another. */

#include "workloads/gzip/compress.h"

static void iterate(struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++)
        compress_whole_file(work, work->lanes, operation);
}

const struct strategy gzip_sync = {.workload = &gzip_workload, .iterate = iterate};
