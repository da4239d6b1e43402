#include "worker/loop.h"

#include "base/clock.h"

#include <inttypes.h>

uv_loop_t *loop_get(void)
{
    static uv_loop_t loop;
    static bool ready;
    if (!ready) {
        protocol_check(uv_loop_init(&loop), "start", "the event loop");
        uv_loop_configure(&loop, UV_METRICS_IDLE_TIME);
        ready = true;
    }
    return &loop;
}

void loop_plan(struct work *work)
{
    loop_get();
    work_plan_lane_per_operation(work);
    int64_t pool_size = larger(0, work->request->pool_size);
    if (work->lane_count > pool_size)
        strings_add_note(work->arena, &work->warnings,
                         "%" PRId64
                         " operations are in progress, but libuv's pool serves only %" PRId64
                         " at a time; pool_size sets that, up to 1024",
                         work->lane_count, pool_size);
}

int64_t loop_take_result(uv_fs_t *request)
{
    int64_t result = request->result;
    uv_fs_req_cleanup(request);
    return result;
}

static int64_t busy_time(uv_loop_t *loop)
{
    return clock_steady_ns() - (int64_t)uv_metrics_idle_time(loop);
}

void loop_iterate(struct work *work)
{
    uv_loop_t *loop = loop_get();
    int64_t before = busy_time(loop);
    uv_update_time(loop);
    work->strategy->begin(work);
    for (;;) {
        int64_t after = busy_time(loop);
        work->longest_stall_ns = larger(work->longest_stall_ns, after - before);
        before = after;
        if (!uv_loop_alive(loop))
            return;
        uv_run(loop, UV_RUN_ONCE);
    }
}
