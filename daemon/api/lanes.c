#include "api/lanes.h"

#include "base/clock.h"

/* A file to import takes many times its size in memory, so one is read at a time. */
static const int threads[LANE_COUNT] = {[LANE_READS] = 12,
                                        [LANE_WRITES] = 16,
                                        [LANE_HEARTBEATS] = 4,
                                        [LANE_DRY_RUNS] = 4,
                                        [LANE_IMPORTS] = 1};

int lanes_count_threads(void)
{
    int count = 0;
    for (enum lane_kind kind = 0; kind < LANE_COUNT; kind++)
        count += threads[kind];
    return count;
}

void lane_init(struct lane *lane, uv_loop_t *loop, enum lane_kind kind)
{
    *lane = (struct lane){loop, .free_threads = threads[kind]};
    TAILQ_INIT(&lane->queue);
}

void lane_withdraw(struct lane_work *work)
{
    TAILQ_REMOVE(&work->lane->queue, work, link);
    work->queued = false;
}

static void after_work(uv_work_t *request, int status);

static void start_next(struct lane *lane)
{
    struct lane_work *work = TAILQ_FIRST(&lane->queue);
    if (!work || !lane->free_threads)
        return;
    lane_withdraw(work);
    lane->free_threads--;
    lane->moved_ns = clock_steady_ns();
    uv_queue_work(lane->loop, &work->request, work->run, after_work);
}

static void after_work(uv_work_t *request, int status)
{
    const struct lane_work *work = (struct lane_work *)request;
    work->lane->free_threads++;
    start_next(work->lane);
    work->done(request, status);
}

void lane_submit(struct lane *lane, struct lane_work *work)
{
    work->lane = lane;
    work->queued = true;
    work->queued_ns = clock_steady_ns();
    TAILQ_INSERT_TAIL(&lane->queue, work, link);
    start_next(lane);
}

int64_t lane_delay_ns(const struct lane *lane)
{
    const struct lane_work *oldest = TAILQ_FIRST(&lane->queue);
    return oldest ? clock_steady_ns() - oldest->queued_ns : 0;
}
