/* Blocking calls, one file after another. */

#include "worker/read/transfer.h"

static void iterate(struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++)
        transfer_whole_file(work, work->lanes, operation);
}

const struct strategy read_sync = {.workload = &read_workload, .iterate = iterate};
