/* Blocking calls, one file after another. */

#include "workloads/disk/blocking.h"

static void iterate(struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++)
        blocking_whole_file(work, work->lanes, operation);
}

DISK_STRATEGY(sync, .iterate = iterate);
