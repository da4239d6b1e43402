/* Bun. It runs the strategies of Node.js, and those of this folder. It has no pool of libuv's. */

#include "base/clock.h"
#include "runtimes/node/strategies.h"

#define OWN_CALL (TRAIT_CONCURRENT | TRAIT_OWN_CHUNKS)

static const struct strategy_info read_strategies[] = {
    NODE_READ_STRATEGIES(TRAIT_CONCURRENT),
    {"bun-file", OWN_CALL, "`Bun.file`, read as a whole.", "runtimes/bun/read/bun-file.js"},
    {"bun-stream", OWN_CALL | TRAIT_STREAMS, "The `stream` of a `Bun.file`.",
     "runtimes/bun/read/bun-stream.js"},
    {0},
};

static const struct strategy_info write_strategies[] = {
    NODE_WRITE_STRATEGIES(TRAIT_CONCURRENT),
    {"bun-file", OWN_CALL, "`Bun.write`.", "runtimes/bun/write/bun-file.js"},
    {"bun-stream", TRAIT_CONCURRENT | TRAIT_STREAMS,
     "The `writer` of a `Bun.file`, with back-pressure.", "runtimes/bun/write/bun-stream.js"},
    {0},
};

static const struct strategy_info copy_strategies[] = {
    NODE_COPY_STRATEGIES(TRAIT_CONCURRENT),
    {"bun-file", OWN_CALL | TRAIT_MAY_CLONE, "`Bun.write` from a `Bun.file`.",
     "runtimes/bun/copy/bun-file.js"},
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

const struct runtime_type bun_runtime_type = {
    .name = "bun",
    .title = "Bun",
    .workloads = NODE_WORKLOADS,
    .commands = "bun",
    .script = "bun/main.js",
    .packages = "node/node_modules",
    .flags = "--no-install",
    .version_starts = "0123456789",
    .missing_help = "Bun was not found; run: npm install -g bun, or give --runtime bun=PATH",
    .out_of_memory = "ut of memory",
    .start_ns = 40 * MILLISECOND,
};
