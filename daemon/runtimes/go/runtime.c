//go:build ignore

/* Go, with the runner in this folder. The line above keeps Go's tools away from this file. */

#include "runtimes/runtime.h"

#include "base/clock.h"

#define SOURCE(file, functions) "runtimes/go/" file ":" functions
#define IN_CREW(file, functions) SOURCE(file, functions) " " SOURCE("lanes.go", "run")
#define COPY_CALL (TRAIT_OWN_CHUNKS | TRAIT_MAY_CLONE)

static const struct strategy_info read_strategies[] = {
    {"sync", 0, "`os.ReadFile`, or `ReadAt` with a chunk size, in a plain loop.",
     SOURCE("read.go", "readFile,readChunk")},
    {"threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,
     "Like `sync`, but on `concurrency` goroutines. Large files are split between them.",
     IN_CREW("read.go", "readSlice,readChunk")},
    {0},
};

static const struct strategy_info write_strategies[] = {
    {"sync", 0, "`os.Create` and `Write`, in a plain loop.", SOURCE("write.go", "write")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on `concurrency` goroutines.",
     IN_CREW("write.go", "write")},
    {0},
};

static const struct strategy_info copy_strategies[] = {
    {"sync", COPY_CALL, "`io.Copy`, in a plain loop.", SOURCE("copy.go", "copyFile")},
    {"threads", TRAIT_CONCURRENT | COPY_CALL, "Like `sync`, but on `concurrency` goroutines.",
     IN_CREW("copy.go", "copyFile")},
    {"stream", TRAIT_CONCURRENT | TRAIT_STREAMS,
     "`io.CopyBuffer` through a buffer of `chunk_size`.", IN_CREW("copy.go", "copyFile")},
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    {"sync", 0, "`io.Copy` into `compress/gzip`, in a plain loop.", SOURCE("gzip.go", "compress")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on `concurrency` goroutines.",
     IN_CREW("gzip.go", "compress")},
    {0},
};

static const struct strategy_info flow_strategies[] = {
    {"sync", 0, "One chain after another, so the waits add up.",
     SOURCE("flow.go", "iterate,execute")},
    {"threads", 0, "A goroutine for each chain.", SOURCE("flow.go", "iterate,execute")},
    {0},
};

static const struct strategy_info metadata_strategies[] = {
    {"sync", 0, "Functions of the `os` package, in a plain loop.",
     SOURCE("metadata.go", "perform")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on `concurrency` goroutines.",
     IN_CREW("metadata.go", "perform")},
    {0},
};

const struct runtime_type go_runtime_type = {
    .name = "go",
    .title = "Go",
    .traits = TRAIT_OWN_CODEC,
    .workloads = (const struct runtime_workload[]){{"read", read_strategies},
                                                   {"write", write_strategies},
                                                   {"copy", copy_strategies},
                                                   {"gzip", gzip_strategies},
                                                   {"flow", flow_strategies},
                                                   {"metadata", metadata_strategies},
                                                   {0}},
    .program = "benchd-go" EXEEXT,
    .missing_help = "the Go runner was not built; install Go (on Debian: apt-get install "
                    "golang-go), then configure and build benchd again",
    .out_of_memory = "out of memory",
    .start_ns = 4 * MILLISECOND,
};
