/* A libuv timer for each chain, restarted from its own callback. */

#include "base/clock.h"
#include "worker/loop.h"
#include "workloads/flow/chain.h"

#include <stdlib.h>

struct execution {
    uv_timer_t timer; /* first, so that its address is the execution's */
    struct chain chain;
};

static void release(uv_handle_t *timer)
{
    free(timer);
}

static void on_timer(uv_timer_t *timer);

static void wait_or_end(struct execution *execution, bool waits)
{
    const struct work *work = execution->timer.data;
    if (waits)
        uv_timer_start(&execution->timer, on_timer, (uint64_t)(work->io_delay_ns / MILLISECOND), 0);
    else
        uv_close((uv_handle_t *)&execution->timer, release);
}

static void on_timer(uv_timer_t *timer)
{
    struct execution *execution = (struct execution *)timer;
    wait_or_end(execution, chain_resume(timer->data, &execution->chain));
}

static void begin_all(struct work *work)
{
    for (int64_t id = 0; id < flow_executions(work); id++) {
        struct execution *execution = xmalloc(sizeof *execution);
        uv_timer_init(loop_get(), &execution->timer);
        execution->timer.data = work;
        wait_or_end(execution, chain_begin(work, &execution->chain, id));
    }
}

static void plan(struct work *work)
{
    (void)work;
    loop_get();
}

static void iterate(struct work *work)
{
    loop_run(work, begin_all);
}

const struct strategy flow_callback = {
    .workload = &flow_workload, .plan = plan, .iterate = iterate};
