#include "workloads/flow/workload.h"

#include "base/clock.h"

#include <math.h>

enum { NS_PER_STEP = 1000 };

static const struct setting settings[] = {
    {
        .name = "executions",
        .help = "The number of chains of steps. All chains start together.",
        .type = TYPE_INTEGER,
        .offset = offsetof(struct flow_settings, executions),
        .defines_work = true,
        .scales_down_to = 1,
        .min = 1,
        .max = 10000000,
        .fallback = DEFAULT_INTEGER(10000),
    },
    {
        .name = "steps",
        .help = "The number of waits in each chain. Each starts when the one before it ends. With "
                "0, a chain is only an empty promise or its equivalent.",
        .type = TYPE_INTEGER,
        .offset = offsetof(struct flow_settings, steps),
        .defines_work = true,
        .max = 10000,
        .fallback = DEFAULT_INTEGER(7),
    },
    {
        .name = "io_delay",
        .help = "How long each wait lasts. libuv and Node.js accept only whole milliseconds.",
        .type = TYPE_DURATION,
        .offset = offsetof(struct flow_settings, io_delay_ns),
        .defines_work = true,
        .max = HOUR,
        .fallback = DEFAULT_TEXT("1ms"),
    },
    {0},
};

static const struct strategy_info strategies[] = {
    {"callback", TRAIT_COARSE_TIMERS, "A libuv timer for each chain.",
     "workloads/flow/native.c:begin_all,wait_or_end,on_timer"},
    {"tuned", TRAIT_CHOOSES,
     "Keeps all waits in one queue, and times them with a high-resolution clock.",
     "workloads/flow/native.c:iterate_queue"},
    {0},
};

struct flow_settings flow_settings_of(const struct bench_case *bench)
{
    struct flow_settings own = {0};
    workload_read_settings(settings, bench, &own);
    return own;
}

static struct conflict find_conflict(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_COARSE_TIMERS && flow_settings_of(bench).io_delay_ns % MILLISECOND
               ? (struct conflict){"io_delay", "these timers count whole milliseconds; round "
                                               "io_delay, or use \"tuned\" or Go"}
               : (struct conflict){0};
}

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    struct flow_settings own = flow_settings_of(bench);
    return (struct workload_needs){
        .guessed_ns = (double)own.steps * (double)(own.io_delay_ns + own.executions * NS_PER_STEP)};
}

static void complete_request(struct sample_request *request)
{
    request->io_delay_ns = flow_settings_of(&request->bench).io_delay_ns;
}

static int check_sample(const struct bench_case *bench, struct file_totals files,
                        const struct sample *sample, struct error *error)
{
    struct flow_settings own = flow_settings_of(bench);
    double steps = figures_get(sample->counters, "completed_steps");
    int64_t completed = fabs(steps) < 9e18 ? (int64_t)steps : NONE;
    int64_t expected = own.executions * own.steps;
    if ((expected && workload_check_count(sample, "completed_steps", completed, expected, error)) ||
        workload_check_count(sample, "bytes", sample->bytes, 0, error))
        return -1;
    return workload_check_count(sample, "operations", sample->operations, own.executions, error);
}

const struct workload_type flow_workload_type = {
    .name = "flow",
    .own_settings = settings,
    .native_strategies = strategies,
    .shows_memory_growth = true,
    .find_conflict = find_conflict,
    .estimate = estimate,
    .complete_request = complete_request,
    .check_sample = check_sample,
};
