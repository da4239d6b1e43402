/* A benchmark of a project's own. projects/ finds and builds its code. */

#include "workloads/workload.h"

#include "base/clock.h"

/* struct bench_case has their fields, since the hub and the runner need them too. */
static const struct setting settings[] = {
    {
        .name = "benchmark",
        .help = "The name of a benchmark in the project's `benchd.json`.",
        .type = TYPE_TEXT,
        .defines_work = true,
        .min = 1,
        .max = 200,
        .fallback_help = "all of them",
    },
    {
        .name = "revision",
        .help = "A branch, a tag or a commit of the project. If you give several, each is compared "
                "with the first.",
        .type = TYPE_REVISION,
        .min = 1,
        .max = 250,
        .fallback_help = "the main branch",
    },
    {
        .name = "parameters",
        .help = "Environment variables for the benchmark's commands. Give a variable a list to "
                "make one case for each value.",
        .type = TYPE_VARIABLES,
        .max = 1000,
    },
    {0},
};

static const struct strategy_info strategies[] = {
    {"process", 0, "Measures the benchmark's `run` command and all the processes that it starts.",
     "os/linux/tree.c:tree_run"},
    {0},
};

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    return (struct workload_needs){.guessed_ns = SECOND};
}

/* The worker has already failed the sample if the command or its `check` did. */
static int check_sample(const struct bench_case *bench, struct file_totals files,
                        const struct sample *sample, struct error *error)
{
    return workload_check_count(sample, "operations", sample->operations, 1, error);
}

const struct workload_type command_workload_type = {
    .name = "command",
    .traits = TRAIT_RUNS_CODE,
    .shared_settings = "cache target",
    .own_settings = settings,
    .native_strategies = strategies,
    .estimate = estimate,
    .check_sample = check_sample,
};
