#include "workloads/gzip/workload.h"

#include "base/numbers.h"

enum { NS_PER_BYTE = 30 };

static bool takes_codec(const struct bench_case *bench, unsigned traits)
{
    return !(traits & (TRAIT_CHOOSES | TRAIT_OWN_CODEC));
}

static const struct setting settings[] = {
    {
        .name = "level",
        .help = "The level of compression.",
        .type = TYPE_INTEGER,
        .offset = offsetof(struct gzip_settings, level),
        .min = 1,
        .max = 9,
        .fallback = DEFAULT_INTEGER(6),
    },
    {
        .name = "codec",
        .help = "The compressor. libdeflate is native only, and takes whole files.",
        .type = TYPE_CHOICE,
        .offset = offsetof(struct gzip_settings, codec),
        .words = "zlib libdeflate",
        .fallback = DEFAULT_TEXT("zlib"),
        .applies = takes_codec,
        .applies_help = "but for `tuned` and Go",
    },
    {0},
};

static const struct strategy_info strategies[] = {
    {"sync", 0, "Reads, compresses and writes one file after another."},
    {"async", TRAITS_OF_EVENT_LOOP, "An event loop; whole files are compressed on libuv's pool."},
    {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,
     "As async, chunk by chunk with back-pressure."},
    {"threads", TRAIT_CONCURRENT, "As sync, on `concurrency` threads. Files stay whole."},
    {"tuned", TRAIT_CHOOSES, "libdeflate on every processor, longest file first."},
    {0},
};

struct gzip_settings gzip_settings_of(const struct bench_case *bench)
{
    struct gzip_settings own = {0};
    workload_read_settings(settings, bench, &own);
    return own;
}

static const char *find_conflict(const struct bench_case *bench, unsigned traits)
{
    bool has_libdeflate = traits & TRAIT_NATIVE && !(traits & TRAIT_STREAMS);
    return gzip_settings_of(bench).codec == CODEC_LIBDEFLATE && !has_libdeflate
               ? "libdeflate is native only, and cannot stream; use codec \"zlib\""
               : NULL;
}

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    int64_t bytes = saturating_product(files.bytes, bench->passes);
    bool all_at_once = bench->concurrency_word == CONCURRENCY_UNBOUNDED && traits & TRAIT_POOLED;
    bool in_pieces = traits & (TRAIT_STREAMS | TRAIT_CHOOSES | TRAIT_OWN_CODEC);
    /* The output is counted at the size of its input, which it hardly ever passes. */
    return (struct workload_needs){.memory_bytes = in_pieces     ? 0
                                                   : all_at_once ? bytes
                                                                 : files.largest,
                                   .output_bytes = bytes,
                                   .guessed_ns = (double)bytes * NS_PER_BYTE};
}

const struct workload_type gzip_workload_type = {
    .name = "gzip",
    .traits = TRAIT_READS_FILES,
    .shared_settings = "corpus passes concurrency pool_size chunk_size cache target",
    .own_settings = settings,
    .native_strategies = strategies,
    .shows_output_size = true,
    .find_conflict = find_conflict,
    .estimate = estimate,
    .check_sample = workload_check_passes,
    .check_output = gzip_check_output,
};
