#include "workloads/flow/chain.h"

#include "base/numbers.h"
#include "worker/protocol.h"

enum { MAX_WARMUP_EXECUTIONS = 350 };

struct flow {
    int64_t executions;
    uint32_t steps;
    uint64_t sum_of_values;
};

static uint32_t work_on(uint32_t value)
{
    return (value * 1103515245U + 12345U) & 0x3FFFFFFFU;
}

static uint32_t answer_to(uint32_t value)
{
    return value ^ 1;
}

int64_t flow_executions(const struct work *work)
{
    const struct flow *flow = work->workload_state;
    return work->warming ? smaller(flow->executions, MAX_WARMUP_EXECUTIONS) : flow->executions;
}

static bool proceed(struct work *work, struct chain *chain)
{
    if (chain->steps_left) {
        chain->value = work_on(chain->value);
        return true;
    }
    struct flow *flow = work->workload_state;
    flow->sum_of_values += chain->value;
    work->lanes->operations++;
    return false;
}

bool chain_begin(struct work *work, struct chain *chain, int64_t id)
{
    const struct flow *flow = work->workload_state;
    *chain = (struct chain){(uint32_t)id, flow->steps};
    return proceed(work, chain);
}

bool chain_resume(struct work *work, struct chain *chain)
{
    chain->value = answer_to(chain->value);
    chain->steps_left--;
    work->completed_steps++;
    return proceed(work, chain);
}

static void prepare(struct work *work)
{
    struct flow *flow = work->workload_state = xcalloc(1, sizeof *flow);
    flow->executions = json_get_integer(work->settings, "executions");
    flow->steps = (uint32_t)json_get_integer(work->settings, "steps");
}

static void settle(struct work *work)
{
    struct flow *flow = work->workload_state;
    work->concurrency_reached = flow_executions(work);
    for (int64_t id = 0; id < flow_executions(work); id++) {
        uint32_t value = (uint32_t)id;
        for (uint32_t step = 0; step < flow->steps; step++)
            value = answer_to(work_on(value));
        flow->sum_of_values -= value;
    }
    if (flow->sum_of_values)
        protocol_fail("failed", "verification failed: an execution ended with the wrong value");
}

const struct workload flow_workload = {.prepare = prepare, .settle = settle};
