#include "spec/strategies.h"

#define ON_LOOP (TRAIT_CONCURRENT | TRAIT_POOLED)
#define NODE_FLOW(name, summary)                                                                   \
    {                                                                                              \
        "node", "flow", name, TRAIT_COARSE_TIMERS, summary                                         \
    }

const struct strategy_info strategies[] = {
#define STRATEGY(workload, name, traits, summary) {"native", #workload, #name, traits, summary},
#include "spec/native_strategies.def"

    {"node", "read", "sync", 0, "`readFileSync`, or `readSync` with a chunk size."},
    {"node", "read", "callback", ON_LOOP, "`fs.readFile`, or `fs.read`, with callbacks."},
    {"node", "read", "promise", ON_LOOP, "`fs.promises`, chained with `then`."},
    {"node", "read", "async", ON_LOOP, "`fs.promises` with async and await."},
    {"node", "read", "stream", ON_LOOP | TRAIT_STREAMS, "`fs.createReadStream`."},
    {"node", "gzip", "sync", 0, "`readFileSync`, `gzipSync` and `writeFileSync`."},
    {"node", "gzip", "async", ON_LOOP, "`fs.promises` and `zlib.gzip` with async and await."},
    {"node", "gzip", "stream", ON_LOOP | TRAIT_STREAMS, "A `pipeline` through `zlib.createGzip`."},
    NODE_FLOW("callback", "Plain callbacks."),
    NODE_FLOW("promise", "Native promises."),
    NODE_FLOW("async", "async and await."),
    NODE_FLOW("lib-neo-async", "A neo-async waterfall."),
    NODE_FLOW("lib-async", "A waterfall of the async library."),
    NODE_FLOW("lib-bluebird", "Bluebird promises."),
    NODE_FLOW("lib-bluebird-generators", "Bluebird coroutines."),
    NODE_FLOW("lib-promise", "The promise library of the then project."),
    NODE_FLOW("lib-when", "when.js promises."),
    NODE_FLOW("lib-davy", "Davy promises."),
    NODE_FLOW("lib-rsvp", "RSVP promises."),
    NODE_FLOW("lib-vow", "Vow promises."),
    NODE_FLOW("lib-lie", "lie promises."),
    NODE_FLOW("lib-kew", "kew promises."),
    NODE_FLOW("lib-deferred", "Promises of the deferred library."),
    NODE_FLOW("lib-q", "Q promises."),
    NODE_FLOW("lib-co", "Generators run by co."),
    NODE_FLOW("lib-kefir", "Kefir streams."),
    NODE_FLOW("lib-rx", "RxJS 4 observables."),
    NODE_FLOW("lib-highland", "Highland streams."),
    NODE_FLOW("lib-baconjs", "Bacon.js streams."),
    NODE_FLOW("lib-streamline-generators", "streamline.js, compiled to generators."),
    NODE_FLOW("lib-streamline-callbacks", "streamline.js, compiled to callbacks."),

    {"go", "read", "sync", 0, "`os.ReadFile`, or `ReadAt` with a chunk size, in a plain loop."},
    {"go", "read", "threads", TRAIT_CONCURRENT | TRAIT_SPLITS_FILES,
     "The same on `concurrency` goroutines; large files are split between them."},
    {"go", "gzip", "sync", 0, "`io.Copy` into `compress/gzip`, in a plain loop."},
    {"go", "gzip", "threads", TRAIT_CONCURRENT, "The same on `concurrency` goroutines."},
    {"go", "flow", "sync", 0, "One chain after another, so the waits add up."},
    {"go", "flow", "threads", 0, "A goroutine for each chain."},
    {0},
};

const char *runtime_family(const char *runtime)
{
    return string_is(runtime, "native") || string_is(runtime, "go") ? runtime : "node";
}

static bool belongs_to(const struct strategy_info *info, const char *family, const char *workload)
{
    return (!family || string_is(info->family, family)) &&
           (!workload || string_is(info->workload, workload));
}

const struct strategy_info *strategy_of(const json_t *settings)
{
    const char *family = runtime_family(json_get_text(settings, "runtime"));
    const char *workload = json_get_text(settings, "workload");
    for (const struct strategy_info *info = strategies; info->name; info++)
        if (belongs_to(info, family, workload) && json_text_is(settings, "strategy", info->name))
            return info;
    return NULL;
}

bool strategy_has(const json_t *settings, unsigned traits)
{
    const struct strategy_info *info = strategy_of(settings);
    return info && info->traits & traits;
}

json_t *strategy_names(const char *family, const char *workload)
{
    json_t *names = json_array();
    for (const struct strategy_info *info = strategies; info->name; info++)
        if (belongs_to(info, family, workload) && !json_has_text(names, info->name))
            json_array_append_new(names, json_string(info->name));
    return names;
}
