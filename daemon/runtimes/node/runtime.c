/* Node.js, with the runner in this folder. */

#include "runtimes/runtime.h"

#include "base/clock.h"

static const struct strategy_info read_strategies[] = {
    {"sync", 0, "`readFileSync`, or `readSync` with a chunk size."},
    {"callback", TRAITS_OF_EVENT_LOOP, "`fs.readFile`, or `fs.read`, with callbacks."},
    {"promise", TRAITS_OF_EVENT_LOOP, "`fs.promises`, chained with `then`."},
    {"async", TRAITS_OF_EVENT_LOOP, "`fs.promises` with async and await."},
    {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS, "`fs.createReadStream`."},
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    {"sync", 0, "`readFileSync`, `gzipSync` and `writeFileSync`."},
    {"async", TRAITS_OF_EVENT_LOOP, "`fs.promises` and `zlib.gzip` with async and await."},
    {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS, "A `pipeline` through `zlib.createGzip`."},
    {0},
};

static const struct strategy_info flow_strategies[] = {
    {"callback", TRAIT_COARSE_TIMERS, "Plain callbacks."},
    {"promise", TRAIT_COARSE_TIMERS, "Native promises."},
    {"async", TRAIT_COARSE_TIMERS, "async and await."},
    {"lib-neo-async", TRAIT_COARSE_TIMERS, "A neo-async waterfall."},
    {"lib-async", TRAIT_COARSE_TIMERS, "A waterfall of the async library."},
    {"lib-bluebird", TRAIT_COARSE_TIMERS, "Bluebird promises."},
    {"lib-bluebird-generators", TRAIT_COARSE_TIMERS, "Bluebird coroutines."},
    {"lib-promise", TRAIT_COARSE_TIMERS, "The promise library of the then project."},
    {"lib-when", TRAIT_COARSE_TIMERS, "when.js promises."},
    {"lib-davy", TRAIT_COARSE_TIMERS, "Davy promises."},
    {"lib-rsvp", TRAIT_COARSE_TIMERS, "RSVP promises."},
    {"lib-vow", TRAIT_COARSE_TIMERS, "Vow promises."},
    {"lib-lie", TRAIT_COARSE_TIMERS, "lie promises."},
    {"lib-kew", TRAIT_COARSE_TIMERS, "kew promises."},
    {"lib-deferred", TRAIT_COARSE_TIMERS, "Promises of the deferred library."},
    {"lib-q", TRAIT_COARSE_TIMERS, "Q promises."},
    {"lib-co", TRAIT_COARSE_TIMERS, "Generators run by co."},
    {"lib-kefir", TRAIT_COARSE_TIMERS, "Kefir streams."},
    {"lib-rx", TRAIT_COARSE_TIMERS, "RxJS 4 observables."},
    {"lib-highland", TRAIT_COARSE_TIMERS, "Highland streams."},
    {"lib-baconjs", TRAIT_COARSE_TIMERS, "Bacon.js streams."},
    {"lib-streamline-generators", TRAIT_COARSE_TIMERS, "streamline.js, compiled to generators."},
    {"lib-streamline-callbacks", TRAIT_COARSE_TIMERS, "streamline.js, compiled to callbacks."},
    {0},
};

const struct runtime_type node_runtime_type = {
    .name = "node",
    .workloads =
        (const struct runtime_workload[]){
            {"read", read_strategies}, {"gzip", gzip_strategies}, {"flow", flow_strategies}, {0}},
    .flag = "--expose-gc",
    .script = "node/main.js",
    .packages = "node/node_modules",
    .configurable = true,
    .missing_help =
        "Node.js was not found; run: apt-get install nodejs, or give --runtime node=PATH",
    .out_of_memory = "out of memory",
    .start_ns = 60 * MILLISECOND,
};
