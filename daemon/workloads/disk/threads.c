/* Blocking calls on `concurrency` threads, with large files split between them. */

#include "worker/thread_team.h"
#include "workloads/disk/split.h"

enum { FILES_PER_TURN = 16 };

static void plan(struct work *work)
{
    work_limit_lanes(work, work_count_chunks(work),
                     "chunks; use more data or a smaller chunk_size");
    thread_team_limit_lanes(work);
}

static void start(struct work *work)
{
    work->strategy_state = split_create(work, (struct split_plan){.threads = work->lane_count,
                                                                  .lanes_per_thread = 1,
                                                                  .batch = FILES_PER_TURN});
}

static void iterate(struct work *work)
{
    split_iterate(work->strategy_state);
}

DISK_STRATEGY(threads, .plan = plan, .start = start, .iterate = iterate);
