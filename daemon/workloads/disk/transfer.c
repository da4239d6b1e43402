#include "workloads/disk/transfer.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/utf8.h"
#include "workloads/disk/order.h"

#include <stdlib.h>
#include <string.h>

/* The most that one call moves: 2 GiB less a page. */
#define LARGEST_CALL INT64_C(2147479552)

void transfer_begin_bare(struct transfer *transfer, struct work *work, int64_t operation)
{
    *transfer = (struct transfer){
        .work = work, .file = work_file(work, operation), .operation = operation, .fd = -1};
}

void transfer_begin(struct transfer *transfer, struct work *work, int64_t operation)
{
    transfer_begin_bare(transfer, work, operation);
    const struct io_options *io_options = io_options_of(transfer->work);
    int64_t size = transfer->file->size;
    /* A last, shorter chunk stays last. */
    if (io_options->random)
        transfer->shuffled_chunks = size / work->chunk_size;
    if (io_options->concat)
        transfer->pieces =
            xcalloc((size_t)divide_up(size, work->chunk_size), sizeof(struct buffer));
    else if (!io_options->reuse)
        transfer->whole = buffer_allocate(&io_options->style, size);
}

static int64_t offset_at(const struct transfer *transfer, int64_t position)
{
    int64_t size = transfer->work->chunk_size;
    if (position >= transfer->shuffled_chunks * size)
        return position;
    return size * order_shuffled(position / size, transfer->shuffled_chunks,
                                 random_mix((uint64_t)transfer->operation + 1));
}

static char *memory_for(struct transfer *transfer, struct lane *lane, const struct chunk *chunk)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    if (io_options->reuse)
        return lane->buffer;
    if (!io_options->concat)
        return transfer->whole.data + chunk->offset;
    struct buffer *piece = &transfer->pieces[chunk->offset / transfer->work->chunk_size];
    *piece = buffer_allocate(&io_options->style, chunk->length);
    return piece->data;
}

struct chunk transfer_place(struct transfer *transfer, struct lane *lane, int64_t position)
{
    const struct work *work = transfer->work;
    const struct io_options *io_options = io_options_of(work);
    struct chunk chunk = {.position = position,
                          .offset = offset_at(transfer, position),
                          .length = smaller(work->chunk_size, transfer->file->size - position)};
    chunk.data = memory_for(transfer, lane, &chunk);
    if (io_options->pattern)
        memcpy(chunk.data, io_options->pattern, (size_t)chunk.length);
    if (io_options->writes)
        proof_stamp(transfer->operation, chunk.offset, chunk.data, chunk.length);
    else if (work->checking)
        proof_spoil(transfer->file, chunk.offset, chunk.data, chunk.length);
    if (io_options->timed)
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
    bool writes = io_options_of(transfer->work)->writes;
    transfer_check(transfer, writes ? "write" : "read", result);
    chunk->filled += writes ? smaller(result, chunk->length - chunk->filled) : result;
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
    const struct io_options *io_options = io_options_of(transfer->work);
    if (chunk->began_ns)
        latency_record(clock_steady_ns() - chunk->began_ns);
    lane->bytes += chunk->filled;
    lane->chunks += chunk->filled > 0;
    if (transfer->work->checking) {
        if (!io_options->writes)
            proof_check_content(transfer->file, chunk->offset, chunk->data, chunk->filled);
        lane->coverage += proof_of_chunk(transfer->operation, chunk->offset, chunk->filled);
    }
    if (io_options->decode && !io_options->concat)
        decode(transfer->file, chunk->data, chunk->filled);
}

static void join_pieces(struct transfer *transfer)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    int64_t size = transfer->file->size;
    int64_t chunk_size = transfer->work->chunk_size;
    int64_t count = divide_up(size, chunk_size);
    struct buffer joined = buffer_allocate(&io_options->style, size);
    for (int64_t i = 0; i < count; i++) {
        const char *piece = transfer->pieces[i].data;
        if (!piece)
            protocol_fail(RUN_FAILED, "verification failed: a chunk was skipped");
        memcpy(joined.data + i * chunk_size, piece,
               (size_t)smaller(chunk_size, size - i * chunk_size));
    }
    for (int64_t i = 0; i < count; i++)
        buffer_release(&transfer->pieces[i]);
    free(transfer->pieces);
    transfer->whole = joined;
    if (io_options->decode)
        decode(transfer->file, transfer->whole.data, size);
}

void transfer_end(struct transfer *transfer, struct lane *lane)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    if (io_options->concat)
        join_pieces(transfer);
    if (transfer->work->checking && !io_options->reuse && !io_options->writes)
        proof_check_content(transfer->file, 0, transfer->whole.data, transfer->file->size);
    if (io_options->held)
        io_options->held[transfer->operation] = transfer->whole;
    else
        buffer_release(&transfer->whole);
    lane->operations++;
}

void transfer_opened(struct transfer *transfer, int result)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    if (result == -EINVAL && transfer->work->bench->cache == CACHE_DIRECT)
        protocol_fail(RUN_UNSUPPORTED, "the target's file system does not offer direct I/O");
    transfer_check(transfer, "open", result);
    transfer->fd = result;
    /* Or the kernel would read ahead what a later chunk is meant to wait for. */
    if (transfer->shuffled_chunks > 1 && !io_options->writes)
        files_expect_random_reads(result);
}

bool transfer_overshoots(const struct transfer *transfer)
{
    return io_options_of(transfer->work)->writes &&
           transfer->file->size % transfer->work->alignment;
}

bool transfer_needs_last_sync(const struct transfer *transfer)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    return io_options->syncs_files ||
           (io_options->syncs_chunks && (!transfer->file->size || transfer_overshoots(transfer)));
}
