#include "worker/loop.h"

#include "base/clock.h"

#include <inttypes.h>

uv_loop_t event_loop;

static void on_probe(uv_timer_t *timer)
{
    probe_serve(timer->data, clock_steady_ns());
}

void loop_init(struct work *work)
{
    static uv_timer_t probe;
    protocol_check(uv_loop_init(&event_loop), "start", "the event loop");
    uv_loop_configure(&event_loop, UV_METRICS_IDLE_TIME);
    if (!work->bench->loop_delay)
        return;
    uv_timer_init(&event_loop, &probe);
    probe.data = work;
    uv_timer_start(&probe, on_probe, 1, 1);
    uv_unref((uv_handle_t *)&probe);
}

void loop_plan(struct work *work)
{
    loop_init(work);
    work_plan_lane_per_operation(work);
    int64_t pool_size = larger(0, work->request->pool_size);
    if (work->lane_count > pool_size)
        strings_add_note(work->arena, &work->warnings,
                         "%" PRId64 " operations are in progress, but libuv's pool serves only "
                         "%" PRId64 " at a time; pool_size sets that, up to 1024",
                         work->lane_count, pool_size);
}

static int64_t busy_time(void)
{
    return clock_steady_ns() - (int64_t)uv_metrics_idle_time(&event_loop);
}

void loop_iterate(struct work *work)
{
    int64_t before = busy_time();
    uv_update_time(&event_loop);
    work->strategy->begin(work);
    for (;;) {
        int64_t after = busy_time();
        work->longest_stall_ns = larger(work->longest_stall_ns, after - before);
        before = after;
        if (!uv_loop_alive(&event_loop))
            return;
        uv_run(&event_loop, UV_RUN_ONCE);
    }
}
