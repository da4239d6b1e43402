#include "spec/settings.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "spec/presets.h"
#include "spec/strategies.h"

#include <string.h>

static bool is_concurrent(const json_t *settings)
{
    return strategy_has(settings, TRAIT_CONCURRENT);
}

static bool is_pooled(const json_t *settings)
{
    return strategy_has(settings, TRAIT_POOLED);
}

static bool is_native(const json_t *settings)
{
    return json_text_is(settings, "runtime", "native");
}

static bool is_random(const json_t *settings)
{
    return json_text_is(settings, "access", "random");
}

static bool reads_in_order(const json_t *settings)
{
    return json_text_is(settings, "workload", "read") && !is_random(settings);
}

/* A strategy that chooses has its own ideas, and a mapping that is kept or freed is no buffer. */
static bool has_plain_buffers(const json_t *settings)
{
    bool in_place = reads_in_order(settings) && (json_text_is(settings, "buffer", "keep") ||
                                                 json_text_is(settings, "buffer", "free"));
    return !strategy_has(settings, TRAIT_CHOOSES) &&
           !(strategy_has(settings, TRAIT_MAPS_FILES) && in_place);
}

static bool places_its_buffers(const json_t *settings)
{
    return is_native(settings) && has_plain_buffers(settings);
}

/* With random access or a sync for each, the chunks are part of the work. */
static bool takes_chunks(const json_t *settings)
{
    if (json_text_is(settings, "workload", "gzip"))
        return strategy_has(settings, TRAIT_STREAMS);
    return has_plain_buffers(settings) || is_random(settings) ||
           json_text_is(settings, "fsync", "chunk");
}

static bool takes_codec(const json_t *settings)
{
    return !strategy_has(settings, TRAIT_CHOOSES) && !json_text_is(settings, "runtime", "go");
}

static const char *default_strategy(const json_t *settings)
{
    return json_text_is(settings, "workload", "flow") ? "\"callback\"" : NULL;
}

static const char *default_buffer(const json_t *settings)
{
    if (!reads_in_order(settings))
        return "\"reuse\"";
    return strategy_has(settings, TRAIT_STREAMS) ? "\"concat\"" : NULL;
}

static const char *default_chunk_size(const json_t *settings)
{
    if (is_random(settings))
        return "\"4KiB\"";
    if (strategy_has(settings, TRAIT_STREAMS))
        return "\"64KiB\"";
    if (strategy_has(settings, TRAIT_SPLITS_FILES))
        return "\"256KiB\"";
    /* A whole-file call brings its own buffer. */
    bool own_call =
        !json_text_is(settings, "runtime", "native") && !json_text_is(settings, "buffer", "reuse");
    return own_call ? "\"auto\"" : NULL;
}

#define PLAIN_BUFFERS "but for `tuned`, and for `mmap` reading with `keep` or `free`"

const struct setting setting_table[] = {
    {
        .name = "workload",
        .help = "What is done.",
        .type = TYPE_CHOICE,
        .defines_work = true,
        .words = "read write gzip flow",
        .fallback = "\"read\"",
    },
    {
        .name = "runtime",
        .help =
            "What executes the case: `native`, `node`, `go`, or a Node.js that `--runtime` named.",
        .type = TYPE_NAME,
        .fallback = "\"native\"",
    },
    {
        .name = "strategy",
        .help = "How it is done.",
        .type = TYPE_STRATEGY,
        .fallback = "\"sync\"",
        .fallback_for = default_strategy,
        .fallback_help = "`sync`; `callback` for `flow`",
    },
    {
        .name = "file_sizes",
        .help = "One set of files, by size. A list of lists sweeps sets.",
        .type = TYPE_SIZE_SET,
        .defines_work = true,
        .max = 1024 * TIB,
        .fallback_help = "this or `file_size` is required",
        .workloads = "read write",
        .scales_down_to = 4 * KIB,
    },
    {
        .name = "file_size",
        .help = "Short for a set of one size, so a list sweeps the size.",
        .type = TYPE_SIZE,
        .max = 1024 * TIB,
        .replaces = "file_sizes",
        .workloads = "read write",
        .scales_down_to = 4 * KIB,
    },
    {
        .name = "copies",
        .help = "Distinct files of each size.",
        .type = TYPE_INTEGER,
        .defines_work = true,
        .min = 1,
        .max = SPEC_MAX_FILES,
        .fallback = "1",
        .workloads = "read write",
        .scales_down_to = 1,
    },
    {
        .name = "total_size",
        .help = "As many copies as make up this total, rounded up.",
        .type = TYPE_SIZE,
        .min = 1,
        .max = 1024 * TIB,
        .replaces = "copies",
        .workloads = "read write",
        .scales_down_to = 4 * KIB,
    },
    {
        .name = "corpus",
        .help = "The files to compress: the generated `site`, or a tree that `--corpus` named.",
        .type = TYPE_NAME,
        .defines_work = true,
        .workloads = "gzip",
        .fallback = "\"site\"",
    },
    {
        .name = "level",
        .help = "The level of compression.",
        .type = TYPE_INTEGER,
        .min = 1,
        .max = 9,
        .workloads = "gzip",
        .fallback = "6",
    },
    {
        .name = "codec",
        .help = "The compressor. libdeflate is native only, and takes whole files.",
        .type = TYPE_CHOICE,
        .words = "zlib libdeflate",
        .workloads = "gzip",
        .fallback = "\"zlib\"",
        .applies = takes_codec,
        .applies_help = "but for `tuned` and Go",
    },
    {
        .name = "executions",
        .help = "Chains that start together.",
        .type = TYPE_INTEGER,
        .defines_work = true,
        .scales_down_to = 1,
        .min = 1,
        .max = 10000000,
        .workloads = "flow",
        .fallback = "10000",
    },
    {
        .name = "steps",
        .help = "Dependent waits in each chain. With 0, a chain is an empty promise or the like.",
        .type = TYPE_INTEGER,
        .defines_work = true,
        .max = 10000,
        .workloads = "flow",
        .fallback = "7",
    },
    {
        .name = "io_delay",
        .help = "The length of a wait. libuv and Node.js take only whole milliseconds.",
        .type = TYPE_DURATION,
        .defines_work = true,
        .max = HOUR,
        .workloads = "flow",
        .fallback = "\"1ms\"",
    },
    {
        .name = "passes",
        .help = "Times each file is opened, processed and closed in one iteration. An operation is "
                "one file in one pass; passes may overlap.",
        .type = TYPE_INTEGER,
        .defines_work = true,
        .min = 1,
        .max = SPEC_MAX_OPERATIONS,
        .fallback = "1",
        .workloads = "read write gzip",
        .scales_down_to = 1,
    },
    {
        .name = "concurrency",
        .help = "Most operations in progress at once; for `threads` and `io_uring`, chunks.",
        .type = TYPE_INTEGER,
        .min = 1,
        .max = 1000000,
        .words = "unbounded",
        .fallback = "1",
        .applies = is_concurrent,
        .applies_help = "but for `sync` and `tuned`",
        .workloads = "read write gzip",
    },
    {
        .name = "pool_size",
        .help = "Threads in libuv's pool; `match` gives as many as `concurrency`.",
        .type = TYPE_INTEGER,
        .min = 1,
        .max = 1024,
        .words = "match",
        .fallback = "4",
        .applies = is_pooled,
        .applies_help = "on an event loop",
        .workloads = "read write gzip",
    },
    {
        .name = "access",
        .help = "The order of a file's chunks. `random` takes each once, and is native only.",
        .type = TYPE_CHOICE,
        .words = "sequential random",
        .fallback = "\"sequential\"",
        .workloads = "read write",
    },
    {
        .name = "fsync",
        .help = "When data is synced to the disk, on the clock: never, before each file is closed, "
                "or after each chunk.",
        .type = TYPE_CHOICE,
        .words = "none file chunk",
        .fallback = "\"file\"",
        .workloads = "write",
    },
    {
        .name = "buffer",
        .help = "`keep`: a new buffer per file, all held to the end. `free`: released after each "
                "file. `concat`, `concat_free`: a buffer per chunk, joined at the file's end, then "
                "held or released. `reuse`: one chunk-sized buffer per lane, made off the clock.",
        .type = TYPE_CHOICE,
        .words = "keep free concat concat_free reuse",
        .fallback = "\"keep\"",
        .fallback_for = default_buffer,
        .fallback_help =
            "`reuse` for `write` and random access; else `concat` for `stream`, and `keep`",
        .workloads = "read write",
    },
    {
        .name = "chunk_size",
        .help = "Bytes per call. `auto` is the runtime's own whole-file call, natively `whole`.",
        .type = TYPE_SIZE,
        .min = 1,
        .max = TIB,
        .words = "whole auto",
        .fallback = "\"whole\"",
        .fallback_for = default_chunk_size,
        .fallback_help = "4KiB for random access; 64KiB for `stream`; 256KiB for `threads` and "
                         "`io_uring`; else `whole` "
                         "natively and with `reuse`, and `auto` in Node.js and Go",
        .applies = takes_chunks,
        .applies_help = PLAIN_BUFFERS
        ", unless access is random or each chunk is synced; in `gzip`, only to `stream`",
        .workloads = "read write gzip",
    },
    {
        .name = "buffer_offset",
        .help = "Bytes between a page boundary and the buffer.",
        .type = TYPE_SIZE,
        .max = 4095,
        .fallback = "0",
        .applies = places_its_buffers,
        .applies_help = "natively, " PLAIN_BUFFERS,
        .workloads = "read write",
    },
    {
        .name = "huge_pages",
        .help = "Transparent huge pages for buffers of 128 KiB and more; false rules them out.",
        .type = TYPE_BOOLEAN,
        .fallback = "false",
        .applies = places_its_buffers,
        .applies_help = "natively, " PLAIN_BUFFERS,
        .workloads = "read write",
    },
    {
        .name = "encoding",
        .help = "`utf8` decodes what was read, and the files then hold text.",
        .type = TYPE_CHOICE,
        .words = "none utf8",
        .fallback = "\"none\"",
        .workloads = "read",
    },
    {
        .name = "cache",
        .help = "`warm` preloads the files, `cold` evicts them before each timed iteration, "
                "`direct` bypasses the page cache. A `write` is `warm` or `direct`.",
        .type = TYPE_CHOICE,
        .words = "warm cold direct",
        .fallback = "\"warm\"",
        .workloads = "read write gzip",
    },
    {
        .name = "latency",
        .help =
            "Times each chunk too, for percentiles. That adds two readings of the clock to each.",
        .type = TYPE_BOOLEAN,
        .fallback = "false",
        .applies = is_native,
        .applies_help = "natively",
        .workloads = "read write",
    },
    {
        .name = "target",
        .help = "The directory for test files, by the name that `--target` gave it.",
        .type = TYPE_NAME,
        .fallback = "\"default\"",
        .workloads = "read write gzip",
    },
    {
        .name = "warmup",
        .help = "Untimed iterations before each sample, or a duration with its unit. 0 times the "
                "very first call. A `flow` warms up with at most 350 executions.",
        .type = TYPE_COUNT_OR_DURATION,
        .max = 1000000,
        .fallback = "1",
    },

    {
        .name = "cases",
        .help = "Overrides of the top-level case settings, lists allowed, each with an optional "
                "`label`. Entries are never merged.",
        .type = TYPE_CASES,
        .of_job = true,
    },
    {
        .name = "preset",
        .help = "A named spec, which the other settings override.",
        .type = TYPE_PRESET,
        .of_job = true,
    },
    {
        .name = "scale",
        .help = "A factor on the preset's sizes and counts.",
        .type = TYPE_FACTOR,
        .of_job = true,
        .max = 1000,
        .fallback = "1",
    },
    {
        .name = "expect",
        .help = "Claims about the ratio between labelled cases.",
        .type = TYPE_CLAIMS,
        .of_job = true,
    },
    {
        .name = "name",
        .help = "A title for the job.",
        .type = TYPE_TEXT,
        .of_job = true,
        .min = 1,
        .max = 200,
    },
    {
        .name = "meta",
        .help = "Your own keys and text values, such as a commit. Lists can filter on them.",
        .type = TYPE_TEXT_MAP,
        .of_job = true,
        .max = 1000,
    },
    {
        .name = "platform",
        .help = "Labels the runs, and sends the job to a machine with that tag. A daemon that is "
                "alone and has no tag takes any.",
        .type = TYPE_TEXT,
        .of_job = true,
        .min = 1,
        .max = 100,
    },
    {
        .name = "machines",
        .help = "Runs the job once on each of these machines, or on all "
                "that match.",
        .words = "all",
        .type = TYPE_TEXT_LIST,
        .of_job = true,
        .min = 1,
        .max = 100,
        .fallback_help = "any one",
    },
    {
        .name = "one_at_a_time",
        .help = "With `machines`: each waits for the one before, as a shared file server needs.",
        .type = TYPE_BOOLEAN,
        .of_job = true,
        .fallback = "false",
    },
    {
        .name = "samples",
        .help = "Samples per case; an interval needs 6. `auto` goes on until `precision_percent` "
                "or `time_budget` is reached.",
        .words = "auto",
        .type = TYPE_INTEGER,
        .of_job = true,
        .min = 1,
        .max = SPEC_MAX_SAMPLES,
        .fallback = "10",
    },
    {
        .name = "precision_percent",
        .help = "For `auto`: how far the interval of each median may reach to either side.",
        .type = TYPE_FACTOR,
        .of_job = true,
        .max = 100,
        .fallback = "3",
    },
    {
        .name = "time_budget",
        .help = "For `auto`: no new round of samples starts after this long, once there are 10.",
        .type = TYPE_DURATION,
        .of_job = true,
        .min = MILLISECOND,
        .max = 30 * DAY,
        .fallback = "\"1m\"",
    },
    {
        .name = "timeout",
        .help = "The limit for one sample's process, warm-up included.",
        .type = TYPE_DURATION,
        .of_job = true,
        .min = MILLISECOND,
        .max = 30 * DAY,
        .fallback = "\"5m\"",
    },
    {
        .name = "max_duration",
        .help = "The limit for the job, from when it has the machine.",
        .type = TYPE_DURATION,
        .of_job = true,
        .min = MILLISECOND,
        .max = 30 * DAY,
        .fallback = "\"2h\"",
    },
    {
        .name = "memory_limit",
        .help = "The limit for one sample's process; past it the run is `oom`.",
        .type = TYPE_SIZE,
        .of_job = true,
        .min = MIB,
        .max = 1024 * TIB,
        .fallback_help = "90% of what is available",
    },
    {
        .name = "exclusive",
        .help = "The job has the host to itself, preparation included. Otherwise it shares the "
                "`--workers` slots, and its runs are marked and stay out of history.",
        .type = TYPE_BOOLEAN,
        .of_job = true,
        .fallback = "true",
    },
    {
        .name = "priority",
        .help = "Higher goes first.",
        .type = TYPE_INTEGER,
        .of_job = true,
        .min = INT32_MIN,
        .max = INT32_MAX,
        .fallback = "0",
    },
    {
        .name = "seed",
        .help = "Orders the samples. File content does not depend on it.",
        .type = TYPE_INTEGER,
        .of_job = true,
        .max = (INT64_C(1) << 53) - 1, /* exact in every JSON parser */
        .fallback_help = "random",
    },
    {0},
};

const struct setting *setting_find(const char *name)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (string_is(setting->name, name))
            return setting;
    return NULL;
}

bool setting_suits_workload(const struct setting *setting, const json_t *settings)
{
    return !setting->workloads || strstr(setting->workloads, json_get_text(settings, "workload"));
}

bool setting_applies(const struct setting *setting, const json_t *settings)
{
    return setting_suits_workload(setting, settings) &&
           (!setting->applies || setting->applies(settings));
}

json_t *setting_words(const struct setting *setting, const json_t *names)
{
    if (setting->type == TYPE_STRATEGY)
        return strategy_names(NULL, NULL);
    if (setting->type == TYPE_PRESET)
        return presets_names();
    json_t *words = json_words(setting->words);
    if (setting->type == TYPE_NAME)
        json_array_extend(words, json_object_get(names, setting->name));
    return words;
}
