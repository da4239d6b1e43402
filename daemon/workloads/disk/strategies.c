#include "workloads/disk/strategies.h"

#include <fcntl.h>
#include <string.h>

const struct strategy *const disk_strategies[] = {&sync_strategy, &disk_async, &disk_stream,
                                                  &disk_threads,  &disk_mmap,  &disk_io_uring,
                                                  &disk_tuned,    NULL};

void disk_set_up(struct work *work)
{
    const struct bench_case *bench = work->bench;
    const char *obstacle = bench->huge_pages ? memory_huge_pages_obstacle() : NULL;
    if (obstacle)
        protocol_fail(RUN_UNSUPPORTED, "%s", obstacle);
    work->workload_state = ARENA_NEW(work->arena, struct io_options, 1);
    *io_options_of(work) = (struct io_options){
        .random = bench->access == ACCESS_RANDOM,
        .reuse = bench->buffer == BUFFER_REUSE,
        .concat = bench->buffer == BUFFER_CONCAT || bench->buffer == BUFFER_CONCAT_FREE,
        .keep = !bench->buffer || bench->buffer == BUFFER_KEEP || bench->buffer == BUFFER_CONCAT,
        .decode = bench->encoding == ENCODING_UTF8,
        .timed = bench->latency,
        .syncs_chunks = bench->fsync == FSYNC_CHUNK,
        .syncs_files = bench->fsync == FSYNC_FILE,
        .style = {.offset = bench->buffer_offset,
                  .alignment = work->alignment,
                  .huge_from = bench->huge_pages ? BUFFER_MAPPED_FROM : 0},
    };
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

void disk_prepare(struct work *work)
{
    struct io_options *io_options = io_options_of(work);
    io_options->open_flags = work->bench->cache == CACHE_DIRECT ? files_direct_flag : 0;
    if (io_options->writes)
        io_options->open_flags |= (io_options->maps_files ? O_RDWR : O_WRONLY) | O_CREAT | O_EXCL;
    else
        io_options->open_flags |= O_RDONLY;
    io_options->style.beside_mapped_files = io_options->maps_files;
    buffer_set_up(&io_options->style);

    if (io_options->keep)
        io_options->held = xcalloc((size_t)work->operations, sizeof *io_options->held);
    for (int64_t i = 0; io_options->reuse && i < work->lane_count; i++)
        work->lanes[i].buffer = make_chunk_buffer(work, io_options);
    if (io_options->writes && !io_options->reuse)
        io_options->pattern = make_chunk_buffer(work, io_options);
}

void disk_settle(struct work *work)
{
    const struct io_options *io_options = io_options_of(work);
    if (work->checking)
        proof_check_coverage(work);
    if (io_options->writes) {
        proof_check_written(work);
        /* The deletion is synced, or the first fsync on the clock would pay for it. */
        const char *output = work->request->output_directory;
        if (files_empty_directory(AT_FDCWD, output) || files_sync_directory(AT_FDCWD, output))
            protocol_fail_call("empty", output, errno);
    }
    for (int64_t operation = 0; io_options->held && operation < work->operations; operation++)
        buffer_release(&io_options->held[operation]);
}

int64_t disk_count_chunks(const struct work *work)
{
    int64_t chunks = 0;
    for (int64_t i = 0; i < work->file_count; i++)
        chunks += larger(1, divide_up(work->files[i].size, work->chunk_size));
    return chunks * (work->operations / larger(1, work->file_count));
}

void disk_plan_lane_per_chunk(struct work *work)
{
    work_limit_lanes(work, disk_count_chunks(work),
                     "chunks; use more data or a smaller chunk_size");
}
