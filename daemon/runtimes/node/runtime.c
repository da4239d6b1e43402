/* Node.js, with the runner in this folder. */

#include "base/clock.h"
#include "runtimes/node/strategies.h"

static const struct strategy_info read_strategies[] = {
    NODE_READ_STRATEGIES(TRAITS_OF_EVENT_LOOP),
    {0},
};

static const struct strategy_info write_strategies[] = {
    NODE_WRITE_STRATEGIES(TRAITS_OF_EVENT_LOOP),
    {0},
};

static const struct strategy_info copy_strategies[] = {
    NODE_COPY_STRATEGIES(TRAITS_OF_EVENT_LOOP),
    {0},
};

static const struct strategy_info gzip_strategies[] = {
    NODE_GZIP_STRATEGIES(TRAITS_OF_EVENT_LOOP),
    {0},
};

static const struct strategy_info metadata_strategies[] = {
    NODE_METADATA_STRATEGIES(TRAITS_OF_EVENT_LOOP),
    {0},
};

const struct strategy_info node_flow_strategies[] = {
    NODE_PATTERN("callback", "Plain callbacks."),
    NODE_PATTERN("promise", "Native promises."),
    NODE_PATTERN("async", "async and await."),
    NODE_PATTERN("lib-neo-async", "A neo-async waterfall."),
    NODE_PATTERN("lib-async", "A waterfall of the async library."),
    NODE_PATTERN("lib-bluebird", "Bluebird promises."),
    NODE_PATTERN("lib-bluebird-generators", "Bluebird coroutines."),
    NODE_PATTERN("lib-promise", "The `promise` library (then/promise)."),
    NODE_PATTERN("lib-when", "when.js promises."),
    NODE_PATTERN("lib-davy", "Davy promises."),
    NODE_PATTERN("lib-rsvp", "RSVP promises."),
    NODE_PATTERN("lib-vow", "Vow promises."),
    NODE_PATTERN("lib-lie", "lie promises."),
    NODE_PATTERN("lib-kew", "kew promises."),
    NODE_PATTERN("lib-deferred", "Promises of the deferred library."),
    NODE_PATTERN("lib-q", "Q promises."),
    NODE_PATTERN("lib-co", "Generators run by co."),
    NODE_PATTERN("lib-kefir", "Kefir streams."),
    NODE_PATTERN("lib-rx", "RxJS 4 observables."),
    NODE_PATTERN("lib-highland", "Highland streams."),
    NODE_PATTERN("lib-baconjs", "Bacon.js streams."),
    NODE_PATTERN("lib-streamline-generators", "streamline.js, compiled to generators."),
    NODE_PATTERN("lib-streamline-callbacks", "streamline.js, compiled to callbacks."),
    {0},
};

const struct runtime_type node_runtime_type = {
    .name = "node",
    .title = "Node.js",
    .workloads = NODE_WORKLOADS,
    .commands = "node",
    .flags = "--expose-gc",
    /* V8 would leave its log in the working directory. A plus sign means a temporary file. */
    .profile_flags = "--perf-basic-prof --no-logfile-per-isolate --logfile=+",
    .script = "node/main.js",
    .packages = "node/node_modules",
    .version_starts = "v",
    .missing_help = "Node.js was not found; install it (on Debian: apt-get install nodejs), or "
                    "give --runtime node=PATH",
    .out_of_memory = "out of memory",
    .start_ns = 60 * MILLISECOND,
};
