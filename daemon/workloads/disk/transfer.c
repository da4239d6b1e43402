/* Keeps track of transfers. */

#include "workloads/disk/transfer.h"

#include "base/clock.h"
#include "base/random.h"
#include "workloads/disk/pattern.h"
#include "workloads/disk/proof.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void transfer_begin(struct transfer *transfer, struct work *work, int64_t operation)
{
    *transfer = (struct transfer){work, io_options_of(work), work_file(work, operation), operation,
                                  .fd = -1};
    int64_t size = transfer->bytes_left = transfer->file->size;
    /* A last, shorter chunk stays last. */
    if (transfer->io->random)
        transfer->shuffled_chunks = size / work->chunk_size;
    if (transfer->io->concat)
        transfer->pieces =
            xcalloc((size_t)divide_up(size, work->chunk_size), sizeof(struct buffer));
    else if (!transfer->io->reuse)
        transfer->whole = buffer_allocate(&transfer->io->style, size);
}

struct chunk transfer_place(struct transfer *transfer, struct lane *lane, int64_t position)
{
    const struct work *work = transfer->work;
    int64_t size = work->chunk_size;
    struct chunk chunk = {position, position,
                          .length = smaller(size, transfer->file->size - position)};
    if (position < transfer->shuffled_chunks * size)
        chunk.offset = size * random_place(position / size, transfer->shuffled_chunks,
                                           random_mix((uint64_t)transfer->operation + 1));
    if (transfer->io->concat) {
        struct buffer *piece = &transfer->pieces[chunk.offset / size];
        *piece = buffer_allocate(&transfer->io->style, chunk.length);
        chunk.data = piece->data;
    } else {
        chunk.data = transfer->io->reuse ? lane->buffer : transfer->whole.data + chunk.offset;
    }
    if (transfer->io->writes)
        proof_make_chunk(work, transfer->operation, chunk.offset, chunk.data, transfer->io->pattern,
                         chunk.length);
    else if (work->checking)
        proof_spoil(transfer->file, chunk.offset, chunk.data, chunk.length);
    if (transfer->io->timed)
        chunk.began_ns = clock_steady_ns();
    return chunk;
}

unsigned transfer_request_size(const struct transfer *transfer, const struct chunk *chunk)
{
    int64_t missing = chunk->length - chunk->filled;
    int64_t alignment = transfer->work->alignment;
    return (unsigned)smaller(alignment > 1 ? round_up(missing, alignment) : missing, LARGEST_CALL);
}

bool transfer_advance(const struct transfer *transfer, struct chunk *chunk, int64_t result)
{
    if (result == -EINTR)
        return false;
    transfer_check(transfer, transfer->io->writes ? "write" : "read", result);
    chunk->filled += transfer->io->writes ? smaller(result, chunk->length - chunk->filled) : result;
    if (!result || chunk->filled > chunk->length)
        work_fail_resized(transfer->file);
    return chunk->filled == chunk->length;
}

/* A C string is its bytes, so decoding is validating. */
static void decode(const struct file *file, const char *data, int64_t length)
{
    if (!utf8_is_valid(data, (size_t)length))
        protocol_fail(RUN_FAILED, "%s is not valid UTF-8: something changed it", file->path);
}

void transfer_arrived(struct transfer *transfer, struct lane *lane, const struct chunk *chunk)
{
    int64_t latency = chunk->began_ns ? clock_steady_ns() - chunk->began_ns : 0;
    if (chunk->began_ns)
        latency_record(LATENCY_OF_OPERATION, latency);
    if (chunk->began_ns && transfer->io->writes_are_syncs)
        latency_record(LATENCY_OF_SYNC, latency);
    lane->bytes += chunk->filled;
    lane->chunks += chunk->filled > 0;
    if (transfer->work->checking) {
        if (!transfer->io->writes)
            proof_check_content(transfer->file, chunk->offset, chunk->data, chunk->filled);
        lane->coverage += proof_of_chunk(transfer->operation, chunk->offset, chunk->filled);
    }
    if (transfer->io->decode && !transfer->io->concat)
        decode(transfer->file, chunk->data, chunk->filled);
}

static void join_pieces(struct transfer *transfer)
{
    int64_t size = transfer->file->size;
    int64_t chunk_size = transfer->work->chunk_size;
    int64_t count = divide_up(size, chunk_size);
    transfer->whole = buffer_allocate(&transfer->io->style, size);
    for (int64_t i = 0; i < count; i++) {
        if (!transfer->pieces[i].data)
            protocol_fail(RUN_FAILED, "verification failed: a chunk was skipped");
        memcpy(transfer->whole.data + i * chunk_size, transfer->pieces[i].data,
               (size_t)smaller(chunk_size, size - i * chunk_size));
    }
    for (int64_t i = 0; i < count; i++)
        buffer_release(&transfer->pieces[i]);
    free(transfer->pieces);
    if (transfer->io->decode)
        decode(transfer->file, transfer->whole.data, size);
}

void transfer_end(struct transfer *transfer, struct lane *lane)
{
    if (transfer->io->concat)
        join_pieces(transfer);
    if (transfer->work->checking && !transfer->io->reuse && !transfer->io->writes)
        proof_check_content(transfer->file, 0, transfer->whole.data, transfer->file->size);
    if (transfer->io->held)
        transfer->io->held[transfer->operation] = transfer->whole;
    else
        buffer_release(&transfer->whole);
    lane->operations++;
}

int disk_open_flags(const struct bench_case *bench)
{
    return (bench->cache == CACHE_DIRECT ? files_direct_flag : 0) |
           (bench->sync_call == SYNC_O_DSYNC ? O_DSYNC : 0) |
           (bench->sync_call == SYNC_O_SYNC ? O_SYNC : 0);
}

int disk_check_open(const struct work *work, const struct file *file, int result)
{
    if (work->bench->cache == CACHE_DIRECT &&
        (result == -EINVAL || (result >= 0 && files_bypass_cache(result))))
        protocol_fail(RUN_UNSUPPORTED, "the target's file system does not offer direct I/O");
    return (int)protocol_check(result, "open", file->path);
}

void transfer_opened(struct transfer *transfer, int result)
{
    transfer->fd = disk_check_open(transfer->work, transfer->file, result);
    /* Or the kernel would read ahead what a later chunk is meant to wait for. */
    if (transfer->shuffled_chunks > 1 && !transfer->io->writes)
        files_expect_reads(result, READS_RANDOM);
}

bool transfer_overshoots(const struct transfer *transfer)
{
    return transfer->io->writes && transfer->file->size % transfer->work->alignment;
}

int64_t transfer_sync_begins(const struct transfer *transfer)
{
    return transfer->io->timed ? clock_steady_ns() : 0;
}

void transfer_synced(const struct transfer *transfer, int64_t began_ns, int64_t result)
{
    if (began_ns)
        latency_record(LATENCY_OF_SYNC, clock_steady_ns() - began_ns);
    transfer_check(transfer, "sync", result);
}

bool transfer_syncs_after(const struct transfer *transfer, const struct chunk *chunk)
{
    int64_t every = transfer->io->sync_every;
    return every && (chunk->position / transfer->work->chunk_size + 1) % every == 0;
}

bool transfer_needs_last_sync(const struct transfer *transfer)
{
    int64_t every = transfer->io->sync_every;
    int64_t chunks = divide_up(transfer->file->size, transfer->work->chunk_size);
    return transfer->io->syncs_files ||
           (every && (!chunks || chunks % every || transfer_overshoots(transfer)));
}

struct buffer_style disk_buffer_style(const struct work *work)
{
    const struct bench_case *bench = work->bench;
    const char *obstacle = bench->huge_pages ? memory_huge_pages_obstacle() : NULL;
    if (obstacle)
        protocol_fail(RUN_UNSUPPORTED, "%s", obstacle);
    return (struct buffer_style){.offset = bench->buffer_offset,
                                 .alignment = work->alignment,
                                 .huge_from =
                                     bench->huge_pages ? buffer_huge_from(BUFFER_MAPPED_FROM) : 0};
}

void disk_name_new_files(struct work *work)
{
    const char *directory = work->request->output_directory;
    struct file *outputs = xcalloc((size_t)work->operations, sizeof *outputs);
    for (int64_t i = 0; i < work->operations; i++)
        outputs[i] = (struct file){.path = arena_printf(work->arena, "%s/%" PRId64, directory, i),
                                   .size = work_file(work, i)->size};
    free(work->files);
    work->files = outputs;
    work->file_count = work->operations;
}

/* The deletion is synced, or the first fsync on the clock would pay for it. */
void disk_remove_new_files(const struct work *work)
{
    const char *output = work->request->output_directory;
    if (files_empty_directory(AT_FDCWD, output) || files_sync_directory(AT_FDCWD, output))
        protocol_fail_call("empty", output, errno);
}

void disk_set_up(struct work *work)
{
    const struct bench_case *bench = work->bench;
    bool writes_are_syncs = bench->sync_call >= SYNC_O_DSYNC;
    work->workload_state = ARENA_NEW(work->arena, struct io_options, 1);
    *io_options_of(work) = (struct io_options){
        .random = bench->access == ACCESS_RANDOM,
        .reuse = bench->buffer == BUFFER_REUSE,
        .concat = bench->buffer == BUFFER_CONCAT || bench->buffer == BUFFER_CONCAT_FREE,
        .keep = !bench->buffer || bench->buffer == BUFFER_KEEP || bench->buffer == BUFFER_CONCAT,
        .decode = bench->encoding == ENCODING_UTF8,
        .timed = bench->latency,
        .sync_every =
            bench->fsync == FSYNC_CHUNK && !writes_are_syncs ? larger(1, bench->sync_every) : 0,
        .syncs_files = bench->fsync == FSYNC_FILE && !writes_are_syncs,
        .syncs_data_only = bench->sync_call == SYNC_FDATASYNC,
        .writes_are_syncs = writes_are_syncs,
        .style = disk_buffer_style(work),
    };
}

static char *make_chunk_buffer(const struct work *work, const struct io_options *io)
{
    char *data = buffer_allocate(&io->style, work->chunk_size).data;
    if (io->writes)
        pattern_fill(0, data, work->chunk_size);
    else
        memset(data, 1, (size_t)work->chunk_size);
    return data;
}

void disk_prepare(struct work *work)
{
    struct io_options *io = io_options_of(work);
    io->open_flags = disk_open_flags(work->bench);
    int create_flags = (io->maps_files ? O_RDWR : O_WRONLY) | O_CREAT | O_EXCL;
    io->open_flags |= io->writes ? create_flags : O_RDONLY;
    io->style.beside_mapped_files = io->maps_files;
    buffer_set_up(&io->style);

    if (io->keep)
        io->held = xcalloc((size_t)work->operations, sizeof *io->held);
    for (int64_t i = 0; io->reuse && i < work->lane_count; i++)
        work->lanes[i].buffer = make_chunk_buffer(work, io);
    if (io->writes && (!io->reuse || work->chunk_size <= LARGEST_SCRAMBLED_CHUNK))
        io->pattern = make_chunk_buffer(work, io);
}

void disk_settle(struct work *work)
{
    const struct io_options *io = io_options_of(work);
    if (work->checking)
        proof_check_coverage(work, work->operations, 1);
    if (io->writes) {
        proof_check_written(work);
        disk_remove_new_files(work);
    }
    for (int64_t operation = 0; io->held && operation < work->operations; operation++)
        buffer_release(&io->held[operation]);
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
