/* As `sync`, on `concurrency` threads. Files stay whole, so the output is the same. */

#include "worker/crew.h"
#include "worker/gzip/packing.h"

static void start(struct work *work)
{
    work->strategy_state = crew_create_for_tasks(work, work->operations, packing_whole_file);
}

static void iterate(struct work *work)
{
    crew_run(work->strategy_state);
}

const struct strategy gzip_threads = {.workload = &gzip_workload,
                                      .plan = crew_plan_per_operation,
                                      .start = start,
                                      .iterate = iterate};
