/* The rows for the strategies of this folder, which Bun and Deno run too. `loop` is the traits of
 * the runtime's event loop. */
#pragma once

#include "runtimes/runtime.h"

#define TRAITS_OF_COPY_CALL (TRAIT_OWN_CHUNKS | TRAIT_MAY_CLONE)

#define NODE_STRATEGY(folder, name, traits, summary)                                               \
    {                                                                                              \
        name, traits, summary, "runtimes/node/" folder "/" name ".js"                              \
    }
#define NODE_PATTERN(name, summary)                                                                \
    NODE_STRATEGY("flow/patterns", name, TRAIT_COARSE_TIMERS, summary)

#define NODE_READ_STRATEGIES(loop)                                                                 \
    NODE_STRATEGY("read/strategies", "sync", 0,                                                    \
                  "`readFileSync`, or `readSync` with a chunk size."),                             \
        NODE_STRATEGY("read/strategies", "callback", loop,                                         \
                      "`fs.readFile`, or `fs.read`, with callbacks."),                             \
        NODE_STRATEGY("read/strategies", "promise", loop, "`fs.promises`, chained with `then`."),  \
        NODE_STRATEGY("read/strategies", "async", loop, "`fs.promises` with async and await."),    \
        NODE_STRATEGY("read/strategies", "stream", (loop) | TRAIT_STREAMS,                         \
                      "`fs.createReadStream`.")

#define NODE_WRITE_STRATEGIES(loop)                                                                \
    NODE_STRATEGY("write/strategies", "sync", 0,                                                   \
                  "`writeFileSync`, or `writeSync` with a chunk size."),                           \
        NODE_STRATEGY("write/strategies", "async", loop, "`fs.promises` with async and await."),   \
        NODE_STRATEGY("write/strategies", "stream", (loop) | TRAIT_STREAMS,                        \
                      "`fs.createWriteStream`, with back-pressure.")

#define NODE_COPY_STRATEGIES(loop)                                                                 \
    NODE_STRATEGY("copy/strategies", "sync", TRAITS_OF_COPY_CALL, "`copyFileSync`."),              \
        NODE_STRATEGY("copy/strategies", "async", (loop) | TRAITS_OF_COPY_CALL,                    \
                      "`fs.promises.copyFile`."),                                                  \
        NODE_STRATEGY("copy/strategies", "stream", (loop) | TRAIT_STREAMS,                         \
                      "A `pipeline` from a read stream to a write stream.")

#define NODE_GZIP_STRATEGIES(loop)                                                                 \
    NODE_STRATEGY("gzip/strategies", "sync", 0,                                                    \
                  "`readFileSync`, `gzipSync` and `writeFileSync`."),                              \
        NODE_STRATEGY("gzip/strategies", "async", loop,                                            \
                      "`fs.promises` and `zlib.gzip` with async and await."),                      \
        NODE_STRATEGY("gzip/strategies", "stream", (loop) | TRAIT_STREAMS,                         \
                      "A `pipeline` through `zlib.createGzip`.")

#define NODE_METADATA_STRATEGIES(loop)                                                             \
    NODE_STRATEGY("metadata/strategies", "sync", 0,                                                \
                  "Blocking calls that take a file's path, one after another."),                   \
        NODE_STRATEGY("metadata/strategies", "async", loop, "`fs.promises` with async and await.")

extern const struct strategy_info node_flow_strategies[];

/* Each runtime defines the five tables that this names. */
#define NODE_WORKLOADS                                                                             \
    ((const struct runtime_workload[]){{"read", read_strategies},                                  \
                                       {"write", write_strategies},                                \
                                       {"copy", copy_strategies},                                  \
                                       {"gzip", gzip_strategies},                                  \
                                       {"flow", node_flow_strategies},                             \
                                       {"metadata", metadata_strategies},                          \
                                       {0}})
