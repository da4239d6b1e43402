#include "spec/settings.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/metric.h"
#include "runtimes/runtime.h"

#include <assert.h>
#include <pthread.h>

static bool is_concurrent(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_CONCURRENT;
}

static bool is_pooled(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_POOLED;
}

static bool is_native(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_NATIVE;
}

static bool reads_in_order(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_READS_FILES && !(traits & TRAIT_LOAD) && bench->access != ACCESS_RANDOM;
}

/* `tuned` chooses its own buffers, and a mapping that is kept or freed needs none. */
static bool has_plain_buffers(const struct bench_case *bench, unsigned traits)
{
    bool in_place = reads_in_order(bench, traits) &&
                    (bench->buffer == BUFFER_KEEP || bench->buffer == BUFFER_FREE);
    return !(traits & TRAIT_CHOOSES) && !(traits & TRAIT_MAPS_FILES && in_place);
}

static bool places_its_buffers(const struct bench_case *bench, unsigned traits)
{
    return traits & TRAIT_NATIVE && has_plain_buffers(bench, traits);
}

/* With random access, or a sync after each chunk, the chunks are part of the work. A workload
 * without the setting `buffer` has chunks only when it streams. */
static bool takes_chunks(const struct bench_case *bench, unsigned traits)
{
    if (!bench->buffer)
        return traits & TRAIT_STREAMS;
    return !bench->chunk_mix.count &&
           (has_plain_buffers(bench, traits) || bench->access == ACCESS_RANDOM ||
            case_syncs_chunks(bench) || traits & TRAIT_LOAD);
}

static struct value default_strategy(const struct bench_case *bench, unsigned traits)
{
    const struct workload_type *workload = workload_find(bench->workload);
    return value_of_text(workload ? workload->native_strategies[0].name : NULL);
}

static struct value default_buffer(const struct bench_case *bench, unsigned traits)
{
    if (!reads_in_order(bench, traits))
        return value_of_text("reuse");
    return value_of_text(traits & TRAIT_STREAMS ? "concat" : NULL);
}

static struct value default_chunk_size(const struct bench_case *bench, unsigned traits)
{
    if (bench->access == ACCESS_RANDOM)
        return value_of_integer(4 * KIB);
    if (traits & TRAIT_STREAMS)
        return value_of_integer(64 * KIB);
    if (traits & (TRAIT_SPLITS_FILES | TRAIT_LOAD))
        return value_of_integer(256 * KIB);
    /* A runtime's whole-file call brings its own buffer, so it cannot reuse one. */
    return value_of_text(traits & TRAIT_NATIVE || bench->buffer == BUFFER_REUSE ? NULL : "auto");
}

static bool may_sync(const struct bench_case *bench, unsigned traits)
{
    return !(traits & TRAIT_NEVER_SYNCS);
}

static struct value default_fsync(const struct bench_case *bench, unsigned traits)
{
    return value_of_text(traits & TRAIT_SYNCS_IF_ASKED ? "none" : NULL);
}

static struct value default_latency(const struct bench_case *bench, unsigned traits)
{
    return value_of_flag(bench->duration_ns || case_has_rate(bench));
}

static struct value default_warmup(const struct bench_case *bench, unsigned traits)
{
    return value_of_integer(!bench->duration_ns);
}

static struct strings all_strategy_names(struct arena *arena)
{
    return strategy_names(arena, NULL, NULL);
}

#define PLAIN_BUFFERS "but for `tuned`, and for `mmap` reading with `keep` or `free`"

static const struct setting first_settings[] = {
    {.name = "workload",
     .help = "What is done.",
     .type = TYPE_CHOICE,
     .of_all = true,
     .leads_name = true,
     .defines_work = true,
     .list_words = workload_names,
     .fallback = DEFAULT_TEXT("read")},
    {.name = "runtime",
     .help = "What executes the case: `native`, `node`, `go`, or a Node.js that `--runtime` named.",
     .type = TYPE_NAME,
     .of_all = true,
     .offset = offsetof(struct offers, runtimes),
     .fallback = DEFAULT_TEXT("native")},
    {.name = "strategy",
     .help = "How it is done.",
     .type = TYPE_STRATEGY,
     .of_all = true,
     .leads_name = true,
     .list_words = all_strategy_names,
     .fallback = DEFAULT_TEXT("sync"),
     .fallback_for = default_strategy,
     .fallback_help = "`sync`; `callback` for `flow`"},
    {.name = "file_sizes",
     .help = "One set of files, by size. A list of lists sweeps sets.",
     .type = TYPE_SIZE_SET,
     .defines_work = true,
     .max = 1024 * TIB,
     .fallback_help = "this or `file_size` is required",
     .scales_down_to = 4 * KIB},
    {.name = "file_size",
     .help = "Short for a set of one size, so a list sweeps the size.",
     .type = TYPE_SIZE,
     .max = 1024 * TIB,
     .replaces = "file_sizes",
     .scales_down_to = 4 * KIB},
    {.name = "copies",
     .help = "Distinct files of each size.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = SPEC_MAX_FILES,
     .fallback = DEFAULT_INTEGER(1),
     .scales_down_to = 1},
    {.name = "total_size",
     .help = "As many copies as make up this total, rounded up.",
     .type = TYPE_SIZE,
     .min = 1,
     .max = 1024 * TIB,
     .replaces = "copies",
     .scales_down_to = 4 * KIB},
    {.name = "corpus",
     .help = "The files to compress: the generated `site`, or a tree that `--corpus` named.",
     .type = TYPE_NAME,
     .offset = offsetof(struct offers, corpora),
     .defines_work = true,
     .fallback = DEFAULT_TEXT("site")},
    {0},
};

/* These come after the workloads' own settings. */
static const struct setting later_settings[] = {
    {.name = "passes",
     .help = "Times each file is opened, processed and closed in one iteration. An operation is "
             "one file in one pass; passes may overlap.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = SPEC_MAX_OPERATIONS,
     .fallback = DEFAULT_INTEGER(1),
     .scales_down_to = 1},
    {.name = "concurrency",
     .help = "Most operations in progress at once; for `threads`, `io_uring` and `aio`, chunks.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1000000,
     .words = "unbounded",
     .fallback = DEFAULT_INTEGER(1),
     .applies = is_concurrent,
     .applies_help = "but for `sync` and `tuned`"},
    {.name = "pool_size",
     .help = "Threads in libuv's pool; `match` gives as many as `concurrency`.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1024,
     .words = "match",
     .fallback = DEFAULT_INTEGER(4),
     .applies = is_pooled,
     .applies_help = "on an event loop"},
    {.name = "access",
     .help = "The order of a file's chunks. `random` follows `distribution`, and is native only.",
     .type = TYPE_CHOICE,
     .words = "sequential random",
     .fallback = DEFAULT_TEXT("sequential")},
    {.name = "fsync",
     .help = "When data is synced to the disk, on the clock: never, before each file is closed, "
             "or after each chunk. `metadata` has `none` by default.",
     .type = TYPE_CHOICE,
     .words = "none file chunk",
     .fallback = DEFAULT_TEXT("file"),
     .fallback_for = default_fsync,
     .applies = may_sync,
     .applies_help = "where files are written"},
    {0},
};

/* These come after those of a load, on which their defaults depend. */
static const struct setting last_settings[] = {
    {.name = "buffer",
     .help = "`keep`: a new buffer per file, all held to the end. `free`: released after each "
             "file. `concat`, `concat_free`: a buffer per chunk, joined at the file's end, then "
             "held or released. `reuse`: one chunk-sized buffer per lane, made off the clock.",
     .type = TYPE_CHOICE,
     .words = "keep free concat concat_free reuse",
     .fallback = DEFAULT_TEXT("keep"),
     .fallback_for = default_buffer,
     .fallback_help =
         "`reuse` for `write`, random access and a load; else `concat` for `stream`, and `keep`"},
    {.name = "chunk_size",
     .help = "Bytes per call. `auto` is the runtime's own whole-file call, natively `whole`.",
     .type = TYPE_SIZE,
     .min = 1,
     .max = TIB,
     .words = "whole auto",
     .fallback = DEFAULT_TEXT("whole"),
     .fallback_for = default_chunk_size,
     .fallback_help = "4KiB for random access; 64KiB for `stream`; 256KiB for `threads`, "
                      "`io_uring` and a load; else `whole` natively and with `reuse`, and `auto` "
                      "in Node.js and Go",
     .applies = takes_chunks,
     .applies_help = PLAIN_BUFFERS
     ", unless access is random or each chunk is synced; in `gzip`, only to `stream`"},
    {.name = "buffer_offset",
     .help = "Bytes between a page boundary and the buffer.",
     .type = TYPE_SIZE,
     .max = 4095,
     .fallback = DEFAULT_INTEGER(0),
     .applies = places_its_buffers,
     .applies_help = "natively, " PLAIN_BUFFERS},
    {.name = "huge_pages",
     .help = "Transparent huge pages for buffers of 128 KiB and more; false rules them out.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false),
     .applies = places_its_buffers,
     .applies_help = "natively, " PLAIN_BUFFERS},
    {.name = "encoding",
     .help = "`utf8` decodes what was read, and the files then hold text.",
     .type = TYPE_CHOICE,
     .words = "none utf8",
     .fallback = DEFAULT_TEXT("none")},
    {.name = "cache",
     .help = "`warm` preloads the files, `cold` evicts them before each timed iteration, "
             "`direct` bypasses the page cache. A `write` of new files is `warm` or `direct`.",
     .type = TYPE_CHOICE,
     .words = "warm cold direct",
     .fallback = DEFAULT_TEXT("warm")},
    {.name = "latency",
     .help = "Times each chunk and each sync too, for percentiles. That adds two readings of the "
             "clock to each. It is always on with a `duration` or a `rate`.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false),
     .fallback_for = default_latency,
     .applies = is_native,
     .applies_help = "natively"},
    {.name = "target",
     .help =
         "The directory for test files, or the block device, by the name that `--target` gave it.",
     .type = TYPE_NAME,
     .offset = offsetof(struct offers, targets),
     .fallback = DEFAULT_TEXT("default")},
    {.name = "warmup",
     .help = "Untimed iterations before each sample, or a duration with its unit. 0 times the "
             "very first call. With a `duration`, a time is the ramp, and 0 the default. A `flow` "
             "warms up with at "
             "most 350 executions.",
     .type = TYPE_COUNT_OR_DURATION,
     .of_all = true,
     .max = 1000000,
     .fallback = DEFAULT_INTEGER(1),
     .fallback_for = default_warmup},
    {0},
};

static const struct setting job_settings[] = {
    {.name = "cases",
     .help = "Overrides of the top-level case settings, lists allowed, each with an optional "
             "`label`. Entries are never merged.",
     .type = TYPE_CASES},
    {.name = "preset",
     .help = "A named spec, which the other settings override.",
     .type = TYPE_PRESET,
     .list_words = presets_names},
    {.name = "scale",
     .help = "A factor on the preset's sizes, counts and durations.",
     .type = TYPE_FACTOR,
     .max = 1000,
     .fallback = DEFAULT_INTEGER(1)},
    {.name = "expect",
     .help = "Claims about the ratio between labelled cases, and limits on a metric.",
     .type = TYPE_CLAIMS},
    {.name = "name", .help = "A title for the job.", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "meta",
     .help = "Your own keys and text values, such as who wrote a commit. Lists can filter on them.",
     .type = TYPE_TEXT_MAP,
     .max = 1000},
    {.name = "platform",
     .help = "Labels the runs, and sends the job to a machine with that tag. A daemon that is "
             "alone and has no tag takes any.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "project",
     .help = "Whose code is measured. Each project has its own series and baselines.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "branch",
     .help = "Each branch has its own series, and only main lines raise alerts.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 250},
    {.name = "commit",
     .help = "What steps and alerts name as the last good or the first bad.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "machines",
     .help = "Runs the job once on each of these machines, or on all that match.",
     .words = "all",
     .type = TYPE_TEXT_LIST,
     .min = 1,
     .max = 100,
     .fallback_help = "any one"},
    {.name = "one_at_a_time",
     .help = "With `machines`: each waits for the one before, as a shared file server needs.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "together",
     .help = "With `machines`: each sample starts on all of them at once, and the job gives their "
             "totals.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "samples",
     .help = "Samples per case; an interval needs 6. `auto` goes on until `precision_percent` "
             "or `time_budget` is reached.",
     .words = "auto",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = SPEC_MAX_SAMPLES,
     .fallback = DEFAULT_INTEGER(10)},
    {.name = "precision_percent",
     .help = "For `auto`: how far the interval of each median may reach to either side.",
     .type = TYPE_FACTOR,
     .max = 100,
     .fallback = DEFAULT_INTEGER(3)},
    {.name = "time_budget",
     .help = "For `auto`: no new round of samples starts after this long, once there are 10.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("1m")},
    {.name = "timeout",
     .help = "The limit for one sample's process, warm-up included. Work with a `duration` gets "
             "that on top.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("5m")},
    {.name = "max_duration",
     .help = "The limit for the job, from when it has the machine.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("2h")},
    {.name = "memory_limit",
     .help = "The limit for one sample's process; past it the run is `oom`.",
     .type = TYPE_SIZE,
     .min = MIB,
     .max = 1024 * TIB,
     .fallback_help = "90% of what is available"},
    {.name = "exclusive",
     .help = "The job has the host to itself, preparation included. Otherwise it shares the "
             "`--workers` slots, and its runs are marked and stay out of history.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(true)},
    {.name = "priority",
     .help = "Higher goes first.",
     .type = TYPE_INTEGER,
     .min = INT32_MIN,
     .max = INT32_MAX,
     .fallback = DEFAULT_INTEGER(0)},
    {.name = "seed",
     .help = "Orders the samples. File content does not depend on it.",
     .type = TYPE_INTEGER,
     .max = (INT64_C(1) << 53) - 1, /* exact in every JSON parser */
     .fallback_help = "random"},
    {0},
};

enum { MAX_RATIO = 1000000000 };

const struct setting expect_members[] = {
    {.name = "text", .type = TYPE_TEXT, .min = 1, .max = 500},
    {.name = "case", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "base", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "metric", .type = TYPE_TEXT, .min = 1, .max = 300},
    /* expect.c reads these two in the unit of the metric. */
    {.name = "min", .type = TYPE_QUANTITY},
    {.name = "max", .type = TYPE_QUANTITY},
    {.name = "min_ratio", .type = TYPE_FACTOR, .max = MAX_RATIO},
    {.name = "max_ratio", .type = TYPE_FACTOR, .max = MAX_RATIO},
    {.name = "published_ratio", .type = TYPE_FACTOR, .max = MAX_RATIO},
    {0},
};

/* The settings of a case, an empty entry, and then those of a job. */
static struct setting all_settings[160];
static size_t setting_count, first_job_setting;

static void add_settings(const struct setting *rows, bool of_job)
{
    for (; rows && rows->name; rows++) {
        assert(setting_count + 1 < COUNT_OF(all_settings));
        all_settings[setting_count] = *rows;
        all_settings[setting_count++].of_job = of_job;
    }
}

static void gather_settings(void)
{
    add_settings(first_settings, false);
    for (const struct workload_type *const *workload = workloads; *workload; workload++)
        add_settings((*workload)->own_settings, false);
    add_settings(later_settings, false);
    add_settings(load_settings, false);
    add_settings(last_settings, false);
    first_job_setting = ++setting_count;
    add_settings(job_settings, true);
}

const struct setting *case_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gather_settings);
    return all_settings;
}

const struct setting *job_setting_table(void)
{
    const struct setting *all = case_settings(); /* the first call sets first_job_setting */
    return all + first_job_setting;
}

const struct setting *setting_find(const char *name)
{
    const struct setting *all = case_settings();
    for (size_t i = 0; name && i < setting_count; i++)
        if (string_is(all[i].name, name))
            return &all[i];
    return NULL;
}

struct strings setting_words(struct arena *arena, const struct setting *setting,
                             const struct offers *names)
{
    if (setting->type == TYPE_NAME && names)
        return *(const struct strings *)((const char *)names + setting->offset);
    return setting->list_words ? setting->list_words(arena)
                               : strings_from_words(arena, setting->words);
}

struct value setting_default(const struct setting *setting, const struct bench_case *bench,
                             unsigned traits)
{
    struct value special = {0};
    if (setting->fallback_for)
        special = setting->fallback_for(bench, traits);
    return special.kind ? special : setting->fallback;
}

bool setting_is_default(const struct setting *setting, const struct bench_case *bench)
{
    const struct value *value = map_find(bench->settings, setting->name);
    return !value || value_equal(*value, setting_default(setting, bench, case_traits(bench)));
}
