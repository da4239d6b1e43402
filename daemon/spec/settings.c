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

/* With random access, or a sync after each chunk, the chunks are part of the work. */
static bool takes_chunks(const struct bench_case *bench, unsigned traits)
{
    if (traits & TRAIT_OWN_CHUNKS)
        return false;
    if (!bench->buffer)
        return traits & (TRAIT_STREAMS | TRAIT_CHUNKED);
    return !bench->chunk_mix.count &&
           (has_plain_buffers(bench, traits) || bench->access == ACCESS_RANDOM ||
            case_syncs_chunks(bench) || traits & TRAIT_LOAD);
}

/* The other runtimes write from one buffer. */
static bool takes_buffer(const struct bench_case *bench, unsigned traits)
{
    return traits & (TRAIT_NATIVE | TRAIT_READS_FILES);
}

static bool takes_probe(const struct bench_case *bench, unsigned traits)
{
    return !(traits & (TRAIT_LOAD | TRAIT_RUNS_CODE));
}

static bool may_be_named(const struct bench_case *bench, unsigned traits)
{
    return runtime_type_of(bench->runtime)->version_starts;
}

static struct value default_runtime_kind(const struct bench_case *bench, unsigned traits)
{
    return value_of_text(runtime_type_of(bench->runtime)->name);
}

static struct strings runtime_kinds(struct arena *arena)
{
    struct strings kinds = {0};
    for (const struct runtime_type *const *type = runtime_types; *type; type++)
        if ((*type)->version_starts)
            LIST_ADD(arena, &kinds, (*type)->name);
    return kinds;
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
    /* As cp does. */
    if (traits & TRAIT_NATIVE && !bench->buffer)
        return value_of_integer(128 * KIB);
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
    return value_of_integer(!bench->duration_ns && !(traits & TRAIT_RUNS_CODE));
}

static struct strings all_strategy_names(struct arena *arena)
{
    return strategy_names(arena, NULL, NULL);
}

#define PLAIN_BUFFERS "with `tuned`, or when `mmap` reads with `keep` or `free`"

static const struct setting first_settings[] = {
    {.name = "workload",
     .help = "The kind of work to measure.",
     .type = TYPE_CHOICE,
     .of_all = true,
     .leads_name = true,
     .defines_work = true,
     .list_words = workload_names,
     .fallback = DEFAULT_TEXT("read")},
    {.name = "runtime",
     .help = "The runtime that runs the case: `native`, `node`, `bun`, `deno`, `python`, `go`, or "
             "a name given with `--runtime`.",
     .type = TYPE_NAME,
     .of_all = true,
     .offset = offsetof(struct offers, runtimes),
     .fallback = DEFAULT_TEXT("native")},
    {.name = "runtime_kind",
     .help = "The kind of program behind a name given with `--runtime`. Only a job that runs on "
             "Slurm needs this.",
     .type = TYPE_CHOICE,
     .of_all = true,
     .optional = true,
     .follows_runtime = true,
     .list_words = runtime_kinds,
     .fallback_for = default_runtime_kind,
     .fallback_help = "detected from the program",
     .applies = may_be_named,
     .applies_help = "Not used with `native` or `go`."},
    {.name = "strategy",
     .help = "The way the work is done, such as with blocking calls or with threads.",
     .type = TYPE_STRATEGY,
     .of_all = true,
     .leads_name = true,
     .list_words = all_strategy_names,
     .fallback = DEFAULT_TEXT("sync"),
     .fallback_for = default_strategy,
     .fallback_help = "`callback` for `flow`, `process` for `command`, otherwise `sync`"},
    {.name = "file_sizes",
     .help = "The sizes of the files in one set. A list of lists makes one case for each set.",
     .type = TYPE_SIZE_SET,
     .defines_work = true,
     .max = 1024 * TIB,
     .fallback_help = "none; give this or `file_size`",
     .scales_down_to = 4 * KIB},
    {.name = "file_size",
     .help =
         "A short form of `file_sizes` for files of one size. A list makes one case for each size.",
     .type = TYPE_SIZE,
     .max = 1024 * TIB,
     .replaces = "file_sizes",
     .scales_down_to = 4 * KIB},
    {.name = "copies",
     .help = "The number of separate files of each size.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = SPEC_MAX_FILES,
     .fallback = DEFAULT_INTEGER(1),
     .scales_down_to = 1},
    {.name = "total_size",
     .help =
         "Sets `copies` so that the files add up to this size. The number of copies is rounded up.",
     .type = TYPE_SIZE,
     .min = 1,
     .max = 1024 * TIB,
     .replaces = "copies",
     .scales_down_to = 4 * KIB},
    {.name = "corpus",
     .help = "The files to compress: `site`, which benchd generates, or a directory named with "
             "`--corpus`.",
     .type = TYPE_NAME,
     .offset = offsetof(struct offers, corpora),
     .defines_work = true,
     .fallback = DEFAULT_TEXT("site")},
    {0},
};

/* These come after the workloads' own settings. */
static const struct setting later_settings[] = {
    {.name = "passes",
     .help = "How many times each file is opened, processed and closed in one iteration. One pass "
             "over one file counts as one operation. Passes may overlap in time.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = SPEC_MAX_OPERATIONS,
     .fallback = DEFAULT_INTEGER(1),
     .scales_down_to = 1},
    {.name = "concurrency",
     .help = "The maximum number of operations in progress at once. With `threads`, `io_uring`, "
             "`aio` and `iocp`, it counts chunks instead.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1000000,
     .words = "unbounded",
     .fallback = DEFAULT_INTEGER(1),
     .applies = is_concurrent,
     .applies_help = "Not used with `sync` or `tuned`."},
    {.name = "pool_size",
     .help = "The number of threads in libuv's pool. `match` makes it equal to `concurrency`.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1024,
     .words = "match",
     .fallback = DEFAULT_INTEGER(4),
     .applies = is_pooled,
     .applies_help = "Used only by strategies with an event loop, in `native` and Node.js."},
    {.name = "access",
     .help = "The order in which a file's chunks are read or written. `random` follows "
             "`distribution`, and works only in the `native` runtime.",
     .type = TYPE_CHOICE,
     .words = "sequential random",
     .fallback = DEFAULT_TEXT("sequential")},
    {.name = "fsync",
     .help = "When data is synced to the disk: never (`none`), before each file is closed "
             "(`file`), or after each chunk (`chunk`). Syncing is part of the measured time. For "
             "`metadata` and `copy`, the default is `none`.",
     .type = TYPE_CHOICE,
     .words = "none file chunk",
     .fallback = DEFAULT_TEXT("file"),
     .fallback_for = default_fsync,
     .applies = may_sync,
     .applies_help = "Used only when files are written."},
    {0},
};

/* These come after those of a load, on which their defaults depend. */
static const struct setting last_settings[] = {
    {.name = "buffer",
     .help = "How buffers are allocated. `keep` makes a new buffer for each file and holds them "
             "all until the end. `free` frees the buffer after each file. `concat` makes a buffer "
             "for each chunk, joins them at the end of the file and holds the result; "
             "`concat_free` frees it. `reuse` gives each concurrent operation one buffer of the "
             "chunk size, made before timing starts.",
     .type = TYPE_CHOICE,
     .words = "keep free concat concat_free reuse",
     .fallback = DEFAULT_TEXT("keep"),
     .fallback_for = default_buffer,
     .applies = takes_buffer,
     .applies_help = "For `write`, it is used only in the `native` runtime.",
     .fallback_help = "`reuse` for `write`, random access and a load (such as a case with a "
                      "`duration`); otherwise `concat` for `stream` and `keep` for the rest"},
    {.name = "chunk_size",
     .help = "The number of bytes in each I/O call. `auto` uses the runtime's own call for a whole "
             "file; in the `native` runtime it is the same as `whole`.",
     .type = TYPE_SIZE,
     .min = 1,
     .max = TIB,
     .words = "whole auto",
     .fallback = DEFAULT_TEXT("whole"),
     .fallback_for = default_chunk_size,
     .fallback_help =
         "4KiB for random access; 64KiB for `stream`; 256KiB for `threads`, `io_uring` and a load "
         "(such as a case with a `duration`); 128KiB for a native `copy`; otherwise `whole` in "
         "`native` or with `reuse`, and `auto` in the other runtimes",
     .applies = takes_chunks,
     .applies_help = "Not used " PLAIN_BUFFERS
                     ", unless access is random or each chunk is synced. For `gzip`, only `stream` "
                     "uses it. Calls that choose their own chunk size do not use it."},
    {.name = "buffer_offset",
     .help = "The buffer starts this many bytes after a page boundary.",
     .type = TYPE_SIZE,
     .max = 4095,
     .fallback = DEFAULT_INTEGER(0),
     .applies = places_its_buffers,
     .applies_help = "Used only in the `native` runtime, and not " PLAIN_BUFFERS "."},
    {.name = "huge_pages",
     .help = "Uses transparent huge pages for buffers of 128 KiB or more. `false` turns them off.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false),
     .applies = places_its_buffers,
     .applies_help = "Used only in the `native` runtime, and not " PLAIN_BUFFERS "."},
    {.name = "encoding",
     .help = "With `utf8`, the test files contain text, and it is decoded after it is read.",
     .type = TYPE_CHOICE,
     .words = "none utf8",
     .fallback = DEFAULT_TEXT("none")},
    {.name = "cache",
     .help = "`warm` loads the files into the page cache first. `cold` removes them from it before "
             "each timed iteration. `direct` bypasses it. A `write` of new files can only be "
             "`warm` or `direct`.",
     .type = TYPE_CHOICE,
     .words = "warm cold direct",
     .fallback = DEFAULT_TEXT("warm")},
    {.name = "latency",
     .help = "Also times each chunk and each sync, to give latency percentiles. This costs two "
             "clock readings for each. It is always on with a `duration` or a `rate`.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false),
     .fallback_for = default_latency,
     .applies = is_native,
     .applies_help = "Used only in the `native` runtime."},
    {.name = "loop_delay",
     .help =
         "Adds a timer to the work's event loop that should fire every millisecond, and records "
         "how late it fires. This shows how long the work would delay a server's other requests.",
     .type = TYPE_BOOLEAN,
     .of_all = true,
     .optional = true,
     .fallback = DEFAULT_FLAG(false),
     .applies = takes_probe,
     .applies_help = "Not used with a load or a `command`."},
    {.name = "target",
     .help =
         "The directory for the test files, or the block device. Use a name given with `--target`.",
     .type = TYPE_NAME,
     .offset = offsetof(struct offers, targets),
     .fallback = DEFAULT_TEXT("default")},
    {.name = "warmup",
     .help = "Untimed work before each sample: a number of iterations, or a time with its unit. "
             "With 0, the very first call is timed. In a case with a `duration`, a time is the "
             "ramp-up time. The default is 0 with a `duration` and for a `command`. A `flow` warms "
             "up with at most 350 executions.",
     .type = TYPE_COUNT_OR_DURATION,
     .of_all = true,
     .max = 1000000,
     .fallback = DEFAULT_INTEGER(1),
     .fallback_for = default_warmup},
    {0},
};

static const struct setting job_settings[] = {
    {.name = "cases",
     .help = "A list of cases. Each entry overrides the top-level case settings, and may contain "
             "lists and a `label`. Entries are never merged, even if they are equal.",
     .type = TYPE_CASES},
    {.name = "preset",
     .help = "The name of a built-in job spec. Your other settings override it.",
     .type = TYPE_PRESET,
     .list_words = presets_names},
    {.name = "scale",
     .help = "Multiplies the preset's sizes, counts and durations by this number.",
     .type = TYPE_FACTOR,
     .max = 1000,
     .fallback = DEFAULT_INTEGER(1)},
    {.name = "expect",
     .help = "What you expect of the results: claims about the ratio between labelled cases, and "
             "limits on a metric.",
     .type = TYPE_CLAIMS},
    {.name = "name", .help = "A title for the job.", .type = TYPE_TEXT, .min = 1, .max = 200},
    {.name = "meta",
     .help =
         "Your own keys and text values, such as who wrote a commit. You can filter lists by them.",
     .type = TYPE_TEXT_MAP,
     .max = 1000},
    {.name = "platform",
     .help = "Sends the job to a machine with this tag, and labels the runs with it. A daemon that "
             "works alone and has no tag accepts any platform.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "project",
     .help = "The project whose code is measured. Each project has its own series and baselines. "
             "For a `command`, use a name given with `--project`.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "branch",
     .help = "The branch that is measured. Each branch has its own series, and only main branches "
             "raise alerts.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 250},
    {.name = "commit",
     .help = "The commit that is measured. When results change, steps and alerts use it to name "
             "the last good and the first bad commit.",
     .type = TYPE_TEXT,
     .min = 1,
     .max = 100},
    {.name = "machines",
     .help = "Runs the job once on each of these machines. `all` means every machine that matches "
             "the job.",
     .words = "all",
     .type = TYPE_TEXT_LIST,
     .min = 1,
     .max = 100,
     .fallback_help = "any one machine"},
    {.name = "one_at_a_time",
     .help = "With `machines`, each machine waits until the one before it has finished. Use this "
             "when they share a file server.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "together",
     .help = "With `machines`, each sample starts on all machines at the same time, and the job "
             "reports their totals.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "profile",
     .help = "Adds an untimed sample of each case under `perf`, to show which functions take the "
             "time.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "samples",
     .help = "The number of samples for each case. A confidence interval needs at least 6. `auto` "
             "takes samples until `precision_percent` or `time_budget` is reached.",
     .words = "auto",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = SPEC_MAX_SAMPLES,
     .fallback = DEFAULT_INTEGER(10)},
    {.name = "precision_percent",
     .help = "With `samples: auto`, sampling stops when the confidence interval of each median is "
             "within this percentage on both sides.",
     .type = TYPE_FACTOR,
     .max = 100,
     .fallback = DEFAULT_INTEGER(3)},
    {.name = "time_budget",
     .help = "With `samples: auto`, no new round of samples starts after this time, but at least "
             "10 rounds are run.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("1m")},
    {.name = "timeout",
     .help = "The time limit for the process of one sample, including warm-up. If the case has a "
             "`duration`, that is added to the limit.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("5m")},
    {.name = "max_duration",
     .help = "The time limit for the whole job, counted from when it gets the machine.",
     .type = TYPE_DURATION,
     .min = MILLISECOND,
     .max = 30 * DAY,
     .fallback = DEFAULT_TEXT("2h")},
    {.name = "memory_limit",
     .help =
         "The memory limit for the process of one sample. If it uses more, the run ends as `oom`.",
     .type = TYPE_SIZE,
     .min = MIB,
     .max = 1024 * TIB,
     .fallback_help = "90% of the available memory"},
    {.name = "exclusive",
     .help = "No other job runs on the host during this job, including its preparation. With "
             "`false`, the job shares the `--workers` slots with others, and its runs are marked "
             "and left out of the history.",
     .type = TYPE_BOOLEAN,
     .fallback = DEFAULT_FLAG(true)},
    {.name = "priority",
     .help = "Jobs with a higher priority run first.",
     .type = TYPE_INTEGER,
     .min = INT32_MIN,
     .max = INT32_MAX,
     .fallback = DEFAULT_INTEGER(0)},
    {.name = "seed",
     .help = "The random seed for the order of the samples. It does not change the content of the "
             "files.",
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
