/* As `sync`, on `concurrency` threads. Files stay whole, so the output is the same. */

#include "worker/thread_team.h"
#include "workloads/gzip/compress.h"

static void start(struct work *work)
{
    work->strategy_state =
        thread_team_create_for_tasks(work, work->operations, compress_whole_file);
}

static void iterate(struct work *work)
{
    thread_team_run(work->strategy_state);
}

const struct strategy gzip_threads = {.workload = &gzip_workload,
                                      .plan = thread_team_plan_per_operation,
                                      .start = start,
                                      .iterate = iterate};
