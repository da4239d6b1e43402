/* All waits are equally long, so they end in the order in which they began, and a plain array
 * replaces the heap of timers. One reading of the clock serves a batch of chains. It is taken after
 * the batch has begun its waits, so that a wait may run over but is never cut short. */

#include "base/clock.h"
#include "base/numbers.h"
#include "workloads/flow/chain.h"

#include <stdlib.h>
#include <sys/prctl.h>

enum { BATCH = 256 };

static void sleep_until(int64_t time_ns)
{
    const struct timespec until = {time_ns / SECOND, time_ns % SECOND};
    while (clock_steady_ns() < time_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void iterate(struct work *work)
{
    int64_t count = flow_executions(work);
    struct chain *chains = xmalloc((size_t)count * sizeof *chains);
    int64_t *due = xcalloc((size_t)divide_up(count, BATCH), sizeof *due);
    bool waiting = true;
    for (bool first = true; waiting; first = false) {
        waiting = false;
        for (int64_t batch = 0; batch * BATCH < count; batch++) {
            sleep_until(due[batch]);
            for (int64_t id = batch * BATCH; id < smaller(count, (batch + 1) * BATCH); id++)
                waiting |=
                    first ? chain_begin(work, &chains[id], id) : chain_resume(work, &chains[id]);
            due[batch] = clock_steady_ns() + work->io_delay_ns;
        }
    }
    free(due);
    free(chains);
}

static void plan(struct work *work)
{
    /* By default the kernel may wake a sleeper 50 microseconds late. */
    prctl(PR_SET_TIMERSLACK, 1);
    work->chosen = json_pack("{s:s, s:i}", "mechanism", "queue", "threads", 1);
}

const struct strategy flow_tuned = {.workload = &flow_workload, .plan = plan, .iterate = iterate};
