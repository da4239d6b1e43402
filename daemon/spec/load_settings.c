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
     .help = "How data is synced. With `o_dsync` or `o_sync`, every write waits for the disk, "
             "whatever the `fsync` setting is.",
     .type = TYPE_CHOICE,
     .words = "fsync fdatasync o_dsync o_sync",
     .optional = true,
     .fallback = DEFAULT_TEXT("fsync")},
    {.name = "sync_every",
     .help = "The number of chunks to write between two syncs.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1000000,
     .optional = true,
     .fallback = DEFAULT_INTEGER(1),
     .applies = syncs_between_chunks,
     .applies_help = "Used only with `fsync: chunk`."},
    {.name = "overwrite",
     .help = "Writes over files that already hold real data, so the files do not grow.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "preallocate",
     .help = "Reserves the space for each new file before the first write, as fio and most "
             "databases do.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false),
     .applies = makes_files,
     .applies_help = "Not used with `overwrite`."},
    {.name = "read_percent",
     .help = "The percentage of chunks that are read. The others are written.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .max = 100,
     .fallback = DEFAULT_INTEGER(50)},
    {.name = "duration",
     .help = "Each sample runs for this long, and repeats its files as often as needed. The case "
             "is then ranked by bandwidth.",
     .type = TYPE_DURATION,
     .defines_work = true,
     .min = 10 * MILLISECOND,
     .max = 7 * DAY,
     .optional = true,
     .fallback_help = "none; the amount of work is fixed",
     .scales_down_to = 100 * MILLISECOND},
    {.name = "max_passes",
     .help = "Ends a sample before its `duration` is over, after this many passes over its files.",
     .type = TYPE_INTEGER,
     .defines_work = true,
     .min = 1,
     .max = 1000000,
     .optional = true,
     .fallback_help = "no limit"},
    {.name = "steady_state",
     .help = "Repeats rounds of length `duration` until the last five are steady by SNIA's rule, "
             "or 25 rounds have run. The last five rounds are the samples.",
     .type = TYPE_BOOLEAN,
     .optional = true,
     .fallback = DEFAULT_FLAG(false)},
    {.name = "submitters",
     .help = "The number of threads that submit I/O. They divide the files between them, and each "
             "keeps `concurrency` chunks in progress.",
     .type = TYPE_INTEGER,
     .min = 1,
     .max = 1024,
     .optional = true,
     .fallback = DEFAULT_INTEGER(1),
     .applies = plans_no_threads,
     .applies_help = "Not used with `tuned`."},
    {.name = "rate",
     .help = "The total rate of all submitters: a number of chunks per second, or text such as "
             "`100MiB/s`. Latency is measured from the time when a chunk should have started.",
     .type = TYPE_RATE,
     .min = 1,
     .max = 1000000000,
     .optional = true,
     .fallback_help = "as fast as possible"},
    {.name = "chunk_mix",
     .help = "Chunk sizes with their weights, such as `{\"4KiB\": 80, \"64KiB\": 20}`.",
     .type = TYPE_WEIGHTS,
     .optional = true,
     .replaces = "chunk_size"},
    {.name = "distribution",
     .help = "How the next chunk is chosen. `each_once` takes every chunk once in each round. "
             "`uniform` gives every chunk the same chance. `zipf:1.2` takes a few chunks far more "
             "often than the rest.",
     .type = TYPE_DISTRIBUTION,
     .words = "each_once uniform",
     .optional = true,
     .fallback = DEFAULT_TEXT("each_once"),
     .applies = is_random,
     .applies_help = "Used only with random access."},
    {.name = "alongside",
     .help = "The label of another case. That case runs in the background during every sample of "
             "this one.",
     .type = TYPE_TEXT,
     .of_all = true,
     .min = 1,
     .max = 200,
     .optional = true,
     .fallback_help = "none"},
    {0},
};
