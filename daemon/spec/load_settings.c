/* The settings of timed, mixed and paced work. */
#include "spec/settings.h"

#include "base/clock.h"
#include "runtimes/runtime.h"

static bool is_random(const struct bench_case *bench, unsigned traits)
{
    return bench->access == ACCESS_RANDOM;
}

static bool makes_files(const struct bench_case *bench, unsigned traits)
{
    return !bench->overwrite;
}

static bool plans_no_threads(const struct bench_case *bench, unsigned traits)
{
    return !(traits & TRAIT_CHOOSES);
}

static bool syncs_between_chunks(const struct bench_case *bench, unsigned traits)
{
    return bench->fsync == FSYNC_CHUNK && bench->sync_call < SYNC_O_DSYNC;
}

const struct setting load_settings[] = {
    {.name = "sync_call",
     .help = "How data is synced. `o_dsync` and `o_sync` open the files so that every write waits "
             "for the disk, whatever `fsync` says.",
     .type = TYPE_CHOICE,
     .words = "fsync fdatasync o_dsync o_sync",
     .optional = true,
     .fallback = DEFAULT_TEXT("fsync")},
    {.name = "sync_every",
     .help = "The chunks that are written from one sync to the next.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1000000,
     .optional = true,
     .fallback = DEFAULT_INTEGER(1),
     .applies = syncs_between_chunks,
     .applies_help = "with `fsync: chunk`"},
    {.name = "overwrite",
     .help = "The files already hold real data, and do not grow.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "preallocate",
     .help =
         "Each new file gets its space before the first write, as fio and most databases do it.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false),
     .applies = makes_files,
     .applies_help = "without `overwrite`"},
    {.name = "read_percent",
     .help = "The share of the chunks that are read. The others are written.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .max = 100,
     .fallback = DEFAULT_INTEGER(50)},
    {.name = "duration",
     .help = "A sample lasts this long, and goes round its files as often as needed. The case is "
             "ranked by bandwidth.",
     .type = TYPE_DURATION,
     .defines_work = true,
     .min = 10 * MILLISECOND,
     .max = 7 * DAY,
     .optional = true,
     .fallback_help = "none: fixed work",
     .scales_down_to = 100 * MILLISECOND},
    {.name = "max_passes",
     .help = "Ends a sample before its `duration`, once it has gone round its files so often.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = 1000000,
     .optional = true,
     .fallback_help = "no limit"},
    {.name = "steady_state",
     .help = "Repeats rounds of `duration`, at most 25, until the last five meet SNIA's rule. "
             "Those five are the samples.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "submitters",
     .help = "Threads that share the files out, each with `concurrency` chunks in flight.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1024,
     .optional = true,
     .fallback = DEFAULT_INTEGER(1),
     .applies = plans_no_threads,
     .applies_help = "but for `tuned`"},
    {.name = "rate",
     .help = "Chunks a second, or text such as `100MiB/s`, over all submitters. Latency counts "
             "from when a chunk was due.",
     .type = TYPE_RATE,
     .min = 1,
     .max = 1000000000,
     .optional = true,
     .fallback_help = "as fast as it can"},
    {.name = "chunk_mix",
     .help = "Chunk sizes with their weights, such as `{\"4KiB\": 80, \"64KiB\": 20}`.",
     .type = TYPE_WEIGHTS,
     .optional = true,
     .replaces = "chunk_size"},
    {.name = "distribution",
     .help = "Which chunk comes next: each once in a round, any with the same chance, or with "
             "`zipf:1.2` a few far more often than the rest.",
     .type = TYPE_DISTRIBUTION,
     .words = "each_once uniform",
     .optional = true,
     .fallback = DEFAULT_TEXT("each_once"),
     .applies = is_random,
     .applies_help = "with random access"},
    {.name = "alongside",
     .help = "The label of another case, which runs throughout this one's samples.",
     .type = TYPE_TEXT,
     .of_all = true,
     .min = 1,
     .max = 200,
     .optional = true,
     .fallback_help = "none"},
    {0},
};
