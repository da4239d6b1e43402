/* Deno. It runs the strategies of Node.js, and those of this folder. It has no pool of libuv's. */

#include "base/clock.h"
#include "runtimes/node/strategies.h"

#define OWN_CALL (TRAIT_CONCURRENT | TRAIT_OWN_CHUNKS)

static const struct strategy_info read_strategies[] = {
    NODE_READ_STRATEGIES(TRAIT_CONCURRENT),
    {"deno-file", OWN_CALL, "`Deno.readFile`, or `Deno.readTextFile`.",
     "runtimes/deno/read/deno-file.js"},
    {"deno-stream", OWN_CALL | TRAIT_STREAMS, "The `readable` stream of an open file.",
     "runtimes/deno/read/deno-stream.js"},
    {0},
};

static const struct strategy_info write_strategies[] = {
    NODE_WRITE_STRATEGIES(TRAIT_CONCURRENT),
    {"deno-file", OWN_CALL, "`Deno.writeFile`.", "runtimes/deno/write/deno-file.js"},
    {"deno-stream", TRAIT_CONCURRENT | TRAIT_STREAMS,
     "The `writable` stream of a new file, with back-pressure.",
     "runtimes/deno/write/deno-stream.js"},
    {0},
};

static const struct strategy_info copy_strategies[] = {
    NODE_COPY_STRATEGIES(TRAIT_CONCURRENT),
    {"deno-file", OWN_CALL | TRAIT_MAY_CLONE, "`Deno.copyFile`.",
     "runtimes/deno/copy/deno-file.js"},
    {"deno-stream", OWN_CALL | TRAIT_STREAMS,
     "One file's `readable` piped to the other's `writable`.", "runtimes/deno/copy/deno-stream.js"},
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    NODE_GZIP_STRATEGIES(TRAIT_CONCURRENT),
    {0},
};

static const struct strategy_info metadata_strategies[] = {
    NODE_METADATA_STRATEGIES(TRAIT_CONCURRENT),
    {0},
};

const struct runtime_type deno_runtime_type = {
    .name = "deno",
    .title = "Deno",
    .workloads = NODE_WORKLOADS,
    .commands = "deno",
    .script = "deno/main.js",
    .packages = "node/node_modules",
    .flags = "run --allow-all --quiet --no-lock --no-remote --node-modules-dir=manual "
             "--v8-flags=--expose-gc",
    .version_starts = "d",
    .missing_help = "Deno was not found; run: npm install -g deno, or give --runtime deno=PATH",
    .out_of_memory = "out of memory",
    .start_ns = 80 * MILLISECOND,
};
