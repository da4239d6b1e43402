//go:build ignore

/* Go, with the runner in this folder. The line above keeps Go's tools away from this file. */

#include "runtimes/runtime.h"

#include "base/clock.h"

static const struct strategy_info read_strategies[] = {
    {"sync", 0, "`os.ReadFile`, or `ReadAt` with a chunk size, in a plain loop."},
    {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,
     "The same on `concurrency` goroutines; large files are split between them."},
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    {"sync", 0, "`io.Copy` into `compress/gzip`, in a plain loop."},
    {"threads", TRAIT_CONCURRENT, "The same on `concurrency` goroutines."},
    {0},
};

static const struct strategy_info flow_strategies[] = {
    {"sync", 0, "One chain after another, so the waits add up."},
    {"threads", 0, "A goroutine for each chain."},
    {0},
};

const struct runtime_type go_runtime_type = {
    .name = "go",
    .traits = TRAIT_OWN_CODEC,
    .workloads =
        (const struct runtime_workload[]){
            {"read", read_strategies}, {"gzip", gzip_strategies}, {"flow", flow_strategies}, {0}},
    .program = "benchd-go",
    .missing_help = "the Go runner was not built; run: apt-get install golang-go, then configure "
                    "and build benchd again",
    .out_of_memory = "out of memory",
    .start_ns = 4 * MILLISECOND,
};
