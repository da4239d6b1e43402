#include "workloads/gzip/workload.h"

#include "base/numbers.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { NS_PER_BYTE = 30, BLOCK = 128 * 1024, GZIP_ONLY = 15 + 16 };

static bool takes_codec(const struct bench_case *bench, unsigned traits)
{
    return !(traits & (TRAIT_CHOOSES | TRAIT_OWN_CODEC));
}

static const struct setting settings[] = {
    {
        .name = "level",
        .help = "The compression level.",
        .type = TYPE_INTEGER,
        .offset = offsetof(struct gzip_settings, level),
        .min = 1,
        .max = 9,
        .fallback = DEFAULT_INTEGER(6),
    },
    {
        .name = "codec",
        .help = "The compression library. libdeflate works only in the `native` runtime, and only "
                "on whole files.",
        .type = TYPE_CHOICE,
        .offset = offsetof(struct gzip_settings, codec),
        .words = "zlib libdeflate",
        .fallback = DEFAULT_TEXT("zlib"),
        .applies = takes_codec,
        .applies_help = "Not used with `tuned` or Go.",
    },
    {0},
};

static const struct strategy_info strategies[] = {
    {"sync", 0, "Reads, compresses and writes one file after another.",
     "workloads/gzip/native.c:compress_whole_file,codec_compress"},
    {"async", TRAITS_OF_EVENT_LOOP, "An event loop; whole files are compressed on libuv's pool.",
     "workloads/gzip/native.c:read_rest,compress_on_pool,write_rest,after_call"},
    {"stream", TRAITS_OF_EVENT_LOOP | TRAIT_STREAMS,
     "Like `async`, but chunk by chunk with back-pressure.",
     "workloads/gzip/native.c:read_rest,compress_on_pool,write_rest,after_call"},
    {"threads", TRAIT_CONCURRENT,
     "Like `sync`, but on `concurrency` threads. Files are not split between threads.",
     "workloads/gzip/native.c:compress_whole_file,codec_compress"},
    {"tuned", TRAIT_CHOOSES, "Runs libdeflate on every processor, starting with the largest file.",
     "workloads/gzip/native.c:plan_tuned,perform_task,compress_range"},
    {0},
};

struct gzip_settings gzip_settings_of(const struct bench_case *bench)
{
    struct gzip_settings own = {0};
    workload_read_settings(settings, bench, &own);
    return own;
}

static struct conflict find_conflict(const struct bench_case *bench, unsigned traits)
{
    bool has_libdeflate = traits & TRAIT_NATIVE && !(traits & TRAIT_STREAMS);
    return gzip_settings_of(bench).codec == CODEC_LIBDEFLATE && !has_libdeflate
               ? (struct conflict){"codec", "libdeflate is native only, and cannot stream; use "
                                            "codec \"zlib\""}
               : (struct conflict){0};
}

static struct workload_needs estimate(const struct bench_case *bench, unsigned traits,
                                      struct file_totals files)
{
    int64_t bytes = saturating_product(files.bytes, bench->passes);
    bool all_at_once = bench->concurrency_word == CONCURRENCY_UNBOUNDED && traits & TRAIT_POOLED;
    bool in_pieces = traits & (TRAIT_STREAMS | TRAIT_CHOOSES | TRAIT_OWN_CODEC);
    int64_t memory = in_pieces ? 0 : all_at_once ? bytes : files.largest;
    /* The output is counted at the size of its input, which it hardly ever passes. */
    return (struct workload_needs){
        memory, bytes, saturating_sum(bytes, files.count * bench->passes * OUTPUT_BLOCK),
        .guessed_ns = (double)bytes * NS_PER_BYTE};
}

struct check {
    const struct output *output;
    int64_t output_bytes;
    z_stream stream;
    unsigned char packed[BLOCK];
    unsigned char unpacked[BLOCK];
    unsigned char source[BLOCK];
};

/* Returns what is wrong, or NULL. */
static const char *compare(struct check *check, int packed_fd, int source_fd, int64_t size)
{
    z_stream *stream = &check->stream;
    int64_t matched = 0;
    int status = Z_OK;
    inflateReset(stream);
    stream->avail_in = 0;
    stream->avail_out = 1;
    while (!cancel_due(check->output->cancel)) {
        if (!stream->avail_in && (stream->avail_out || status == Z_STREAM_END)) {
            ssize_t got = read(packed_fd, check->packed, BLOCK);
            if (got <= 0)
                break;
            check->output_bytes += got;
            stream->next_in = check->packed;
            stream->avail_in = (uInt)got;
        }
        /* zlib stops after each member. */
        if (status == Z_STREAM_END)
            inflateReset(stream);
        stream->next_out = check->unpacked;
        stream->avail_out = BLOCK;
        status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return "is not valid gzip";
        size_t length = BLOCK - stream->avail_out;
        if (pread(source_fd, check->source, length, matched) != (ssize_t)length ||
            memcmp(check->source, check->unpacked, length) != 0)
            return "differs from it";
        matched += (int64_t)length;
    }
    return status == Z_STREAM_END && matched == size ? NULL : "is cut short";
}

static int check_file(struct check *check, const struct listed_file *source, int64_t operation,
                      struct error *error)
{
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int source_fd = openat(check->output->files_fd, source->path, flags);
    if (source_fd < 0)
        return error_from_errno(error, "cannot use the file %s", source->path);
    char name[32];
    snprintf(name, sizeof name, "%" PRId64 ".gz", operation);
    int fd = openat(check->output->output_fd, name, flags);
    const char *fault = fd < 0 ? "is missing" : compare(check, fd, source_fd, source->size);
    files_close(&fd);
    files_close(&source_fd);
    return fault ? error_set(error, ERROR_SYSTEM, "verification failed: the output for %s %s",
                             source->path, fault)
                 : 0;
}

/* Decompresses N.gz for each operation N, and compares it with its source. The daemon does this
 * itself, so that the proof is the same for every runtime. */
static int64_t check_output(const struct output *output, struct error *error)
{
    struct listed_files sources = output->request->files;
    int64_t operations = (int64_t)sources.count * output->request->bench.passes;
    LOCAL_ARENA(arena);
    struct check *check = ARENA_NEW(&arena, struct check, 1);
    check->output = output;
    if (inflateInit2(&check->stream, GZIP_ONLY) != Z_OK)
        return error_set(error, ERROR_SYSTEM, "cannot start zlib");
    int failed = 0;
    for (int64_t i = 0; !failed && i < operations; i++)
        failed = check_file(check, &sources.items[(size_t)i % sources.count], i, error);
    inflateEnd(&check->stream);
    return failed ? -1 : check->output_bytes;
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
    .check_output = check_output,
};
