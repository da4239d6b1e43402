/* `flow` in the worker: many chains of dependent waits, started together. Each step works on the
 * answer to the one before, so the final values prove that all steps ran, and in order. */

#include "base/clock.h"
#include "worker/loop.h"
#include "workloads/flow/workload.h"

#include <stdlib.h>

enum { MAX_WARMUP_EXECUTIONS = 350 };

/* A worker measures one case. */
static struct {
    struct flow_settings settings;
    uint64_t sum_of_values;
    int64_t completed_steps; /* since the warm-up */
} flow;

struct chain {
    uint32_t value;
    uint32_t steps_left;
};

static uint32_t work_on(uint32_t value)
{
    return (value * 1103515245U + 12345U) & 0x3FFFFFFFU;
}

static uint32_t answer_to(uint32_t value)
{
    return value ^ 1;
}

/* Of this iteration; a warm-up has fewer. */
static int64_t flow_executions(const struct work *work)
{
    return smaller(flow.settings.executions, work->warming ? MAX_WARMUP_EXECUTIONS : INT64_MAX);
}

/* This and the next two return whether the chain now waits; if not, it has ended. */
static bool proceed(struct work *work, struct chain *chain)
{
    if (chain->steps_left) {
        chain->value = work_on(chain->value);
        return true;
    }
    flow.sum_of_values += chain->value;
    work->lanes->operations++;
    return false;
}

static bool chain_begin(struct work *work, struct chain *chain, int64_t id)
{
    *chain = (struct chain){(uint32_t)id, (uint32_t)flow.settings.steps};
    return proceed(work, chain);
}

static bool chain_resume(struct work *work, struct chain *chain)
{
    chain->value = answer_to(chain->value);
    chain->steps_left--;
    flow.completed_steps++;
    return proceed(work, chain);
}

/* `callback`: a libuv timer for each chain, restarted from its own callback. */

struct execution {
    uv_timer_t timer; /* first, so that its address is the execution's */
    struct chain chain;
};

static void release(uv_handle_t *timer)
{
    free(timer);
}

static void on_timer(uv_timer_t *timer);

static void wait_or_end(const struct work *work, uv_timer_t *timer, bool waits)
{
    if (waits)
        uv_timer_start(timer, on_timer, (uint64_t)(work->request->io_delay_ns / MILLISECOND), 0);
    else
        uv_close((uv_handle_t *)timer, release);
}

static void on_timer(uv_timer_t *timer)
{
    wait_or_end(timer->data, timer, chain_resume(timer->data, &((struct execution *)timer)->chain));
}

static void begin_all(struct work *work)
{
    for (int64_t id = 0; id < flow_executions(work); id++) {
        struct execution *execution = xmalloc(sizeof *execution);
        uv_timer_init(&event_loop, &execution->timer);
        execution->timer.data = work;
        wait_or_end(work, &execution->timer, chain_begin(work, &execution->chain, id));
    }
}

/* `tuned`: all waits are equally long, so they end in the order in which they began, and a plain
 * array replaces the heap of timers. One reading of the clock serves a batch of chains. It is taken
 * after the batch has begun its waits, so that a wait may run over but is never cut short. */

enum { BATCH = 256 };

static void iterate_queue(struct work *work)
{
    int64_t count = flow_executions(work);
    struct chain *chains = xmalloc((size_t)count * sizeof *chains);
    int64_t *due = xcalloc((size_t)divide_up(count, BATCH), sizeof *due);
    bool waiting = true;
    for (bool first = true; waiting; first = false) {
        waiting = false;
        for (int64_t batch = 0; batch * BATCH < count; batch++) {
            self_sleep_until(due[batch]);
            for (int64_t id = batch * BATCH; id < smaller(count, (batch + 1) * BATCH); id++)
                waiting |=
                    first ? chain_begin(work, &chains[id], id) : chain_resume(work, &chains[id]);
            due[batch] = clock_steady_ns() + work->request->io_delay_ns;
        }
    }
    free(due);
    free(chains);
}

static void plan_queue(struct work *work)
{
    self_use_exact_timers();
    work_choose(work, "mechanism", value_of_text("queue"));
    work_choose(work, "threads", value_of_integer(1));
}

static void prepare(struct work *work)
{
    flow.settings = flow_settings_of(work->bench);
}

static void settle(struct work *work)
{
    if (work->warming)
        flow.completed_steps = 0;
    work->concurrency_reached = flow_executions(work);
    for (int64_t id = 0; id < flow_executions(work); id++) {
        uint32_t value = (uint32_t)id;
        for (int64_t step = 0; step < flow.settings.steps; step++)
            value = answer_to(work_on(value));
        flow.sum_of_values -= value;
    }
    if (flow.sum_of_values)
        protocol_fail(RUN_FAILED, "verification failed: an execution ended with the wrong value");
}

static void report(const struct work *work, struct sample *sample)
{
    figures_set(work->arena, &sample->counters, "completed_steps", (double)flow.completed_steps);
}

static const struct strategy callback = {
    .name = "callback", .plan = loop_init, .iterate = loop_iterate, .begin = begin_all};
static const struct strategy tuned = {
    .name = "tuned", .plan = plan_queue, .iterate = iterate_queue};

const struct native_workload flow_native = {
    .name = "flow",
    .strategies = (const struct strategy *const[]){&callback, &tuned, NULL},
    .prepare = prepare,
    .settle = settle,
    .report = report,
};
