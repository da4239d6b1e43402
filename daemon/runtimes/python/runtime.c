/* Python, with the runner in this folder. */

#include "runtimes/runtime.h"

#include "base/clock.h"

#define SOURCE(workload, functions) "runtimes/python/workloads/" workload ".py:" functions
#define LANES(function) " runtimes/python/lanes.py:" function
#define COPY_CALL (TRAIT_OWN_CHUNKS | TRAIT_MAY_CLONE)

static const struct strategy_info read_strategies[] = {
    {"sync", 0, "`read` on an open file, or `readinto` with a chunk size.",
     SOURCE("read", "read_file,read_chunks") LANES("in_turn")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on a `ThreadPoolExecutor`.",
     SOURCE("read", "read_file,read_chunks") LANES("on_threads")},
    {"async", TRAIT_CONCURRENT, "Like `sync`, but through `asyncio.to_thread`.",
     SOURCE("read", "read_file,read_chunks") LANES("with_asyncio")},
    {"mmap", TRAIT_MAPS_FILES, "Maps each file, and copies its bytes out.",
     SOURCE("read", "read_mapping")},
    {0},
};

static const struct strategy_info write_strategies[] = {
    {"sync", 0, "`write` on an open file.", SOURCE("write", "write_file") LANES("in_turn")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on a `ThreadPoolExecutor`.",
     SOURCE("write", "write_file") LANES("on_threads")},
    {"async", TRAIT_CONCURRENT, "Like `sync`, but through `asyncio.to_thread`.",
     SOURCE("write", "write_file") LANES("with_asyncio")},
    {"mmap", TRAIT_MAPS_FILES,
     "Sets the size of each file, maps it into memory, and copies chunks into it.",
     SOURCE("write", "write_mapping")},
    {0},
};

static const struct strategy_info copy_strategies[] = {
    {"sync", COPY_CALL, "`shutil.copyfile`.", SOURCE("copy", "copy_file") LANES("in_turn")},
    {"threads", TRAIT_CONCURRENT | COPY_CALL, "Like `sync`, but on a `ThreadPoolExecutor`.",
     SOURCE("copy", "copy_file") LANES("on_threads")},
    {"async", TRAIT_CONCURRENT | COPY_CALL, "Like `sync`, but through `asyncio.to_thread`.",
     SOURCE("copy", "copy_file") LANES("with_asyncio")},
    {"stream", TRAIT_STREAMS, "`shutil.copyfileobj`, chunk by chunk.",
     SOURCE("copy", "copy_chunks")},
    {"mmap", TRAIT_MAPS_FILES | TRAIT_OWN_CHUNKS, "Maps each file, and writes from the mapping.",
     SOURCE("copy", "copy_mapping")},
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    {"sync", 0, "Reads a file, calls `gzip.compress` and writes the result.",
     SOURCE("gzip", "compress_file") LANES("in_turn")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on a `ThreadPoolExecutor`.",
     SOURCE("gzip", "compress_file") LANES("on_threads")},
    {"async", TRAIT_CONCURRENT, "Like `sync`, but through `asyncio.to_thread`.",
     SOURCE("gzip", "compress_file") LANES("with_asyncio")},
    {"mmap", TRAIT_MAPS_FILES, "`gzip.compress` on a mapping of each file.",
     SOURCE("gzip", "compress_mapping")},
    {0},
};

static const struct strategy_info metadata_strategies[] = {
    {"sync", 0, "Functions of the `os` module that take a file's path.",
     SOURCE("metadata", "operation_on") LANES("in_turn")},
    {"threads", TRAIT_CONCURRENT, "Like `sync`, but on a `ThreadPoolExecutor`.",
     SOURCE("metadata", "operation_on") LANES("on_threads")},
    {"async", TRAIT_CONCURRENT, "Like `sync`, but through `asyncio.to_thread`.",
     SOURCE("metadata", "operation_on") LANES("with_asyncio")},
    {0},
};

static const struct strategy_info flow_strategies[] = {
    {"callback", 0, "Callbacks on asyncio's timers.", SOURCE("flow", "with_callbacks")},
    {"async", 0, "A task for each chain, with `asyncio.sleep`.", SOURCE("flow", "with_tasks")},
    {"threads", 0, "A thread for each chain, up to 1,024, with `time.sleep`.",
     SOURCE("flow", "execute") LANES("on_threads")},
    {"sync", 0, "One chain after another, so the waits add up.",
     SOURCE("flow", "execute") LANES("in_turn")},
    {0},
};

const struct runtime_type python_runtime_type = {
    .name = "python",
    .title = "Python",
    .workloads = (const struct runtime_workload[]){{"read", read_strategies},
                                                   {"write", write_strategies},
                                                   {"copy", copy_strategies},
                                                   {"gzip", gzip_strategies},
                                                   {"flow", flow_strategies},
                                                   {"metadata", metadata_strategies},
                                                   {0}},
    .commands = "python3 python",
    /* Without the environment, installed packages and cached bytecode. */
    .flags = "-E -S -B",
    .profile_flags = "-X perf",
    .script = "python/main.py",
    .version_starts = "P",
    .missing_help = "Python was not found; install it (on Debian: apt-get install python3), or "
                    "give --runtime python=PATH",
    .out_of_memory = "MemoryError",
    .start_ns = 60 * MILLISECOND,
};
