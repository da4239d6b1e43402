#include "worker/read/transfer.h"

#include "base/random.h"
#include "base/utf8.h"
#include "worker/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The most that Linux moves in one read. */
#define LARGEST_READ INT64_C(2147479552)

struct reading {
    struct buffer_style style;
    bool reuse;
    bool concat;
    bool decode;
    int open_flags;
    struct buffer *held; /* one per operation; NULL when buffers are not kept */
};

static const struct reading *reading_of(const struct transfer *transfer)
{
    return transfer->work->workload_state;
}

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

static void prepare(struct work *work)
{
    const char *mode = json_get_text_or(work->settings, "buffer", "keep");
    struct reading *reading = work->workload_state = xcalloc(1, sizeof *reading);
    reading->reuse = string_is(mode, "reuse");
    reading->concat = string_starts_with(mode, "concat");
    reading->decode = json_text_is(work->settings, "encoding", "utf8");
    reading->open_flags =
        O_RDONLY | (json_text_is(work->settings, "cache", "direct") ? O_DIRECT : 0);
    reading->style = (struct buffer_style){
        .offset = json_get_integer(work->settings, "buffer_offset"),
        .alignment = work->alignment,
        .huge_from = smallest_huge_buffer(work),
    };
    buffer_set_up(&reading->style);

    if (string_is(mode, "keep") || string_is(mode, "concat"))
        reading->held = xcalloc((size_t)work->operations, sizeof *reading->held);
    for (int64_t i = 0; reading->reuse && i < work->lane_count; i++) {
        work->lanes[i].buffer = buffer_allocate(&reading->style, work->chunk_size).data;
        memset(work->lanes[i].buffer, 1, (size_t)work->chunk_size);
    }
}

/* Summed as mark(end) - mark(start) over all chunks, the inner marks cancel only if every byte of
 * every operation arrived exactly once. */
static uint64_t mark(int64_t operation, int64_t offset)
{
    return random_mix(random_mix((uint64_t)operation + 1) + (uint64_t)offset);
}

static void check_coverage(const struct work *work)
{
    uint64_t balance = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        balance += work->lanes[i].coverage;
    for (int64_t operation = 0; operation < work->operations; operation++)
        balance -= mark(operation, work_file(work, operation)->size) - mark(operation, 0);
    if (balance)
        protocol_fail("failed", "verification failed: a chunk was skipped or read twice");
}

static void check_content(const struct file *file, int64_t offset, const char *data, int64_t length)
{
    int64_t wrong = content_find_mismatch(file->content, offset, data, (size_t)length);
    if (wrong >= 0)
        protocol_fail("failed",
                      "verification failed: byte %" PRId64 " of %s is not what was written", wrong,
                      file->path);
}

static void settle(struct work *work)
{
    const struct reading *reading = work->workload_state;
    if (work->checking)
        check_coverage(work);
    for (int64_t operation = 0; reading->held && operation < work->operations; operation++)
        buffer_release(&reading->held[operation]);
}

const struct workload read_workload = {.prepare = prepare, .settle = settle};

void transfer_begin_bare(struct transfer *transfer, struct work *work, int64_t operation)
{
    *transfer = (struct transfer){
        .work = work, .file = work_file(work, operation), .operation = operation, .fd = -1};
}

void transfer_begin(struct transfer *transfer, struct work *work, int64_t operation)
{
    transfer_begin_bare(transfer, work, operation);
    const struct reading *reading = reading_of(transfer);
    int64_t size = transfer->file->size;
    if (reading->concat)
        transfer->pieces =
            xcalloc((size_t)divide_up(size, work->chunk_size), sizeof(struct buffer));
    else if (!reading->reuse)
        transfer->whole = buffer_allocate(&reading->style, size);
}

/* Leaves no byte right, so that stale memory cannot pass for a read that never happened. */
static void spoil(const struct file *file, const struct chunk *chunk)
{
    content_fill(file->content, chunk->offset, chunk->data, (size_t)chunk->length);
    char *byte = chunk->data;
    for (const char *end = byte + chunk->length; byte < end; byte++)
        *byte ^= 1;
}

struct chunk transfer_place(struct transfer *transfer, struct lane *lane, int64_t offset)
{
    const struct work *work = transfer->work;
    const struct reading *reading = reading_of(transfer);
    struct chunk chunk = {.offset = offset,
                          .length = smaller(work->chunk_size, transfer->file->size - offset)};
    if (reading->reuse) {
        chunk.data = lane->buffer;
    } else if (reading->concat) {
        struct buffer *piece = &transfer->pieces[offset / work->chunk_size];
        *piece = buffer_allocate(&reading->style, chunk.length);
        chunk.data = piece->data;
    } else {
        chunk.data = transfer->whole.data + offset;
    }
    if (work->checking)
        spoil(transfer->file, &chunk);
    return chunk;
}

unsigned transfer_request_size(const struct transfer *transfer, const struct chunk *chunk)
{
    int64_t missing = chunk->length - chunk->filled;
    int64_t alignment = transfer->work->alignment;
    return (unsigned)smaller(alignment > 1 ? round_up(missing, alignment) : missing, LARGEST_READ);
}

bool transfer_advance(const struct transfer *transfer, struct chunk *chunk, int64_t result)
{
    if (result == -EINTR)
        return false;
    if (result < 0)
        protocol_fail_call("read", transfer->file->path, (int)-result);
    chunk->filled += result;
    if (!result || chunk->filled > chunk->length)
        protocol_fail("failed", "%s is no longer %" PRId64 " bytes long: something changed it",
                      transfer->file->path, transfer->file->size);
    return chunk->filled == chunk->length;
}

/* A C string is its bytes, so decoding is validating. */
static void decode(const struct file *file, const char *data, int64_t length)
{
    if (!utf8_is_valid(data, (size_t)length))
        protocol_fail("failed", "%s is not valid UTF-8: something changed it", file->path);
}

void transfer_arrived(struct transfer *transfer, struct lane *lane, const struct chunk *chunk)
{
    const struct reading *reading = reading_of(transfer);
    lane->bytes += chunk->filled;
    if (transfer->work->checking) {
        check_content(transfer->file, chunk->offset, chunk->data, chunk->filled);
        lane->coverage += mark(transfer->operation, chunk->offset + chunk->filled) -
                          mark(transfer->operation, chunk->offset);
    }
    if (reading->decode && !reading->concat)
        decode(transfer->file, chunk->data, chunk->filled);
}

static void join_pieces(struct transfer *transfer)
{
    const struct reading *reading = reading_of(transfer);
    int64_t size = transfer->file->size;
    int64_t chunk_size = transfer->work->chunk_size;
    int64_t count = divide_up(size, chunk_size);
    struct buffer joined = buffer_allocate(&reading->style, size);
    for (int64_t i = 0; i < count; i++) {
        const char *piece = transfer->pieces[i].data;
        if (!piece)
            protocol_fail("failed", "verification failed: a chunk was skipped");
        memcpy(joined.data + i * chunk_size, piece,
               (size_t)smaller(chunk_size, size - i * chunk_size));
    }
    for (int64_t i = 0; i < count; i++)
        buffer_release(&transfer->pieces[i]);
    free(transfer->pieces);
    transfer->whole = joined;
    if (reading->decode)
        decode(transfer->file, transfer->whole.data, size);
}

void transfer_end(struct transfer *transfer, struct lane *lane)
{
    const struct reading *reading = reading_of(transfer);
    if (reading->concat)
        join_pieces(transfer);
    if (transfer->work->checking && !reading->reuse)
        check_content(transfer->file, 0, transfer->whole.data, transfer->file->size);
    if (reading->held)
        reading->held[transfer->operation] = transfer->whole;
    else
        buffer_release(&transfer->whole);
    lane->operations++;
}

int transfer_open_flags(const struct work *work)
{
    const struct reading *reading = work->workload_state;
    return reading->open_flags;
}

void transfer_opened(struct transfer *transfer, int result)
{
    if (result == -EINVAL && transfer_open_flags(transfer->work) & O_DIRECT)
        protocol_fail("unsupported", "the target's file system does not offer direct I/O");
    if (result < 0)
        protocol_fail_call("open", transfer->file->path, -result);
    transfer->fd = result;
}

void transfer_open(struct transfer *transfer)
{
    int fd = open(transfer->file->path, transfer_open_flags(transfer->work));
    transfer_opened(transfer, fd < 0 ? -errno : fd);
}

void transfer_fill(struct transfer *transfer, struct chunk *chunk)
{
    ssize_t got;
    do
        got = pread(transfer->fd, chunk->data + chunk->filled,
                    transfer_request_size(transfer, chunk), chunk->offset + chunk->filled);
    while (!transfer_advance(transfer, chunk, got < 0 ? -errno : got));
}

void transfer_read_range(struct transfer *transfer, struct lane *lane, int64_t from, int64_t to)
{
    for (int64_t offset = from; offset < to; offset += transfer->work->chunk_size) {
        struct chunk chunk = transfer_place(transfer, lane, offset);
        transfer_fill(transfer, &chunk);
        transfer_arrived(transfer, lane, &chunk);
    }
}

void transfer_close(struct transfer *transfer)
{
    if (close(transfer->fd))
        protocol_fail_call("close", transfer->file->path, errno);
}

void transfer_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin(&transfer, work, operation);
    transfer_open(&transfer);
    transfer_read_range(&transfer, lane, 0, transfer.file->size);
    transfer_close(&transfer);
    transfer_end(&transfer, lane);
}
