/* Keeps track of transfers, and proves that they were done. A failed proof ends the process. */

#include "workloads/disk/transfer.h"

#include "base/clock.h"
#include "base/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The most that one call moves: 2 GiB less a page. */
#define LARGEST_CALL INT64_C(2147479552)
#define STAMPED_EVERY (4 * KIB)
#define READ_BACK_BLOCK MIB

static uint64_t mark(int64_t operation, int64_t offset)
{
    return random_mix(random_mix((uint64_t)operation + 1) + (uint64_t)offset);
}

/* Summed over all chunks, these leave a known total only if every byte of every operation moved
 * exactly once. */
static uint64_t proof_of_chunk(int64_t operation, int64_t offset, int64_t length)
{
    return mark(operation, offset + length) - mark(operation, offset);
}

static void proof_check_coverage(const struct work *work)
{
    uint64_t balance = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        balance += work->lanes[i].coverage;
    for (int64_t operation = 0; operation < work->operations; operation++)
        balance -= proof_of_chunk(operation, 0, work_file(work, operation)->size);
    if (balance)
        protocol_fail(RUN_FAILED, "verification failed: a chunk was skipped or moved twice");
}

/* Before a read. It leaves no byte right, so that stale memory cannot pass for a read. */
static void proof_spoil(const struct file *file, int64_t offset, char *data, int64_t length)
{
    content_fill(file->content, offset, data, (size_t)length);
    for (const char *end = data + length; data < end; data++)
        *data ^= 1;
}

static _Noreturn void fail_at(const struct file *file, int64_t offset)
{
    protocol_fail(RUN_FAILED, "verification failed: byte %" PRId64 " of %s is not what was written",
                  offset, file->path);
}

static void proof_check_content(const struct file *file, int64_t offset, const char *data,
                                int64_t length)
{
    int64_t wrong = content_find_mismatch(file->content, offset, data, (size_t)length);
    if (wrong >= 0)
        fail_at(file, wrong);
}

/* Every written chunk holds the same incompressible pattern, with a stamp in each page that says
 * where it belongs. So no two pages are alike, and a chunk in the wrong place shows. */
static void fill_pattern(int64_t start, char *data, int64_t length)
{
    content_fill(content_of_file(0, 0, false), start, data, (size_t)length);
}

static void proof_stamp(int64_t operation, int64_t offset, char *data, int64_t length)
{
    for (int64_t at = 0; at < length; at += STAMPED_EVERY) {
        uint64_t stamp = mark(operation, offset + at);
        if (length - at >= (int64_t)sizeof stamp)
            memcpy(data + at, &stamp, sizeof stamp);
        else
            memcpy(data + at, &stamp, (size_t)(length - at));
    }
}

/* Some file systems accept the flag for direct I/O and still write through the page cache. The last
 * part of a page is left out, since cutting the file to its size brings that into the cache. */
static void count_resident(struct io_options *io, int fd, int64_t size)
{
    int64_t pages = size / getpagesize();
    int64_t resident = pages ? files_count_cached_pages(fd, 0, pages * getpagesize()) : -1;
    if (resident < 0)
        return;
    io->written_pages += pages;
    io->resident_pages += resident;
}

static void read_back(const struct work *work, int64_t operation)
{
    static char found[READ_BACK_BLOCK], expected[READ_BACK_BLOCK];
    const struct file *file = work_file(work, operation);
    int fd = (int)protocol_check(or_errno(open(file->path, O_RDONLY)), "read back", file->path);
    if (work->bench->cache == CACHE_DIRECT)
        count_resident(io_options_of(work), fd, file->size);
    for (int64_t offset = 0, length; offset < file->size; offset += length) {
        int64_t within = offset % work->chunk_size;
        length = clamp(smaller(work->chunk_size - within, file->size - offset), 1, READ_BACK_BLOCK);
        fill_pattern(within, expected, length);
        proof_stamp(operation, offset, expected, length);
        if (pread(fd, found, (size_t)length, offset) != length)
            fail_at(file, offset);
        bool differs = memcmp(found, expected, (size_t)length) != 0;
        for (int64_t i = 0; differs && i < length; i++)
            if (found[i] != expected[i])
                fail_at(file, offset + i);
    }
    close(fd);
}

/* The files' sizes, and in the checked iteration every byte, read back. */
static void proof_check_written(const struct work *work)
{
    for (int64_t operation = 0; operation < work->operations; operation++) {
        const struct file *file = work_file(work, operation);
        struct stat status;
        if (stat(file->path, &status) || status.st_size != file->size)
            protocol_fail(RUN_FAILED, "verification failed: %s is not %" PRId64 " bytes long",
                          file->path, file->size);
        if (work->checking)
            read_back(work, operation);
    }
}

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
        chunk.offset = size * order_shuffled(position / size, transfer->shuffled_chunks,
                                             random_mix((uint64_t)transfer->operation + 1));
    if (transfer->io->concat) {
        struct buffer *piece = &transfer->pieces[chunk.offset / size];
        *piece = buffer_allocate(&transfer->io->style, chunk.length);
        chunk.data = piece->data;
    } else {
        chunk.data = transfer->io->reuse ? lane->buffer : transfer->whole.data + chunk.offset;
    }
    if (transfer->io->pattern)
        memcpy(chunk.data, transfer->io->pattern, (size_t)chunk.length);
    if (transfer->io->writes)
        proof_stamp(transfer->operation, chunk.offset, chunk.data, chunk.length);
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
    if (chunk->began_ns)
        latency_record(LATENCY_OF_OPERATION, clock_steady_ns() - chunk->began_ns);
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

void transfer_opened(struct transfer *transfer, int result)
{
    if (result == -EINVAL && transfer->work->bench->cache == CACHE_DIRECT)
        protocol_fail(RUN_UNSUPPORTED, "the target's file system does not offer direct I/O");
    transfer_check(transfer, "open", result);
    transfer->fd = result;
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

bool transfer_needs_last_sync(const struct transfer *transfer)
{
    return transfer->io->syncs_files ||
           (transfer->io->syncs_chunks && (!transfer->file->size || transfer_overshoots(transfer)));
}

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
                  .huge_from = bench->huge_pages ? buffer_huge_from(BUFFER_MAPPED_FROM) : 0},
    };
}

static char *make_chunk_buffer(const struct work *work, const struct io_options *io)
{
    char *data = buffer_allocate(&io->style, work->chunk_size).data;
    if (io->writes)
        fill_pattern(0, data, work->chunk_size);
    else
        memset(data, 1, (size_t)work->chunk_size);
    return data;
}

void disk_prepare(struct work *work)
{
    struct io_options *io = io_options_of(work);
    io->open_flags = work->bench->cache == CACHE_DIRECT ? files_direct_flag : 0;
    int create_flags = (io->maps_files ? O_RDWR : O_WRONLY) | O_CREAT | O_EXCL;
    io->open_flags |= io->writes ? create_flags : O_RDONLY;
    io->style.beside_mapped_files = io->maps_files;
    buffer_set_up(&io->style);

    if (io->keep)
        io->held = xcalloc((size_t)work->operations, sizeof *io->held);
    for (int64_t i = 0; io->reuse && i < work->lane_count; i++)
        work->lanes[i].buffer = make_chunk_buffer(work, io);
    if (io->writes && !io->reuse)
        io->pattern = make_chunk_buffer(work, io);
}

void disk_settle(struct work *work)
{
    const struct io_options *io = io_options_of(work);
    if (work->checking)
        proof_check_coverage(work);
    if (io->writes) {
        proof_check_written(work);
        /* The deletion is synced, or the first fsync on the clock would pay for it. */
        const char *output = work->request->output_directory;
        if (files_empty_directory(AT_FDCWD, output) || files_sync_directory(AT_FDCWD, output))
            protocol_fail_call("empty", output, errno);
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
