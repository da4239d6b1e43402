#include "workloads/disk/io_options.h"

#include "os/os.h"
#include "worker/protocol.h"
#include "workloads/disk/proof.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static int64_t smallest_huge_buffer(const struct work *work)
{
    if (!work->huge_pages)
        return 0;
    if (work->huge_pages_from)
        return work->huge_pages_from;
    if (!buffer_huge_pages_offered())
        protocol_fail("unsupported", "transparent huge pages are switched off on this machine; see "
                                     "/sys/kernel/mm/transparent_hugepage/enabled");
    return BUFFER_MAPPED_FROM;
}

static int open_flags_for(const struct work *work, bool writes)
{
    int direct = json_text_is(work->settings, "cache", "direct") ? O_DIRECT : 0;
    if (!writes)
        return O_RDONLY | direct;
    return (work->maps_files ? O_RDWR : O_WRONLY) | O_CREAT | O_EXCL | direct;
}

static char *make_chunk_buffer(const struct work *work, const struct io_options *io_options)
{
    char *data = buffer_allocate(&io_options->style, work->chunk_size).data;
    if (io_options->writes)
        proof_fill_pattern(data, work->chunk_size);
    else
        memset(data, 1, (size_t)work->chunk_size);
    return data;
}

static void prepare(struct work *work)
{
    const json_t *settings = work->settings;
    const char *mode = json_get_text_or(settings, "buffer", "keep");
    bool writes = json_text_is(settings, "workload", "write");
    struct io_options *io_options = work->workload_state = xmalloc(sizeof *io_options);
    *io_options = (struct io_options){
        .writes = writes,
        .random = json_text_is(settings, "access", "random"),
        .reuse = string_is(mode, "reuse"),
        .concat = string_starts_with(mode, "concat"),
        .decode = json_text_is(settings, "encoding", "utf8"),
        .timed = json_get_flag(settings, "latency"),
        .syncs_chunks = json_text_is(settings, "fsync", "chunk"),
        .syncs_files = json_text_is(settings, "fsync", "file"),
        .open_flags = open_flags_for(work, writes),
        .style = {.offset = json_get_integer(settings, "buffer_offset"),
                  .alignment = work->alignment,
                  .huge_from = smallest_huge_buffer(work),
                  .beside_mapped_files = work->maps_files},
    };
    buffer_set_up(&io_options->style);

    if (string_is(mode, "keep") || string_is(mode, "concat"))
        io_options->held = xcalloc((size_t)work->operations, sizeof *io_options->held);
    for (int64_t i = 0; io_options->reuse && i < work->lane_count; i++)
        work->lanes[i].buffer = make_chunk_buffer(work, io_options);
    if (writes && !io_options->reuse)
        io_options->pattern = make_chunk_buffer(work, io_options);
}

/* The deletion is synced, or the first fsync on the clock would pay for it. */
static void remove_output(struct work *work)
{
    if (files_empty_directory(AT_FDCWD, work->output_directory) ||
        files_sync_directory(AT_FDCWD, work->output_directory))
        protocol_fail_call("empty", work->output_directory, errno);
}

static void settle(struct work *work)
{
    const struct io_options *io_options = io_options_of(work);
    if (work->checking)
        proof_check_coverage(work);
    if (io_options->writes) {
        proof_check_written(work);
        remove_output(work);
    }
    for (int64_t operation = 0; io_options->held && operation < work->operations; operation++)
        buffer_release(&io_options->held[operation]);
}

const struct workload disk_workload = {.prepare = prepare, .settle = settle};
