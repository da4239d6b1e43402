/* Transfers by blocking calls or through mappings, and the `mmap` strategy. */

#include "base/clock.h"
#include "worker/thread_team.h"
#include "workloads/disk/strategies.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for the disk to have work, and little enough to be under way long before the fsync. */
#define WRITE_BEHIND (4 * MIB)

static void map_file(struct transfer *transfer)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    int64_t size = transfer->file->size;
    if (io_options->writes)
        transfer_check(transfer, "size", or_errno(ftruncate(transfer->fd, size)));
    void *base = mmap(NULL, (size_t)size, io_options->writes ? PROT_READ | PROT_WRITE : PROT_READ,
                      MAP_SHARED, transfer->fd, 0);
    if (base == MAP_FAILED && errno == ENOMEM)
        protocol_fail(RUN_UNSUPPORTED, "out of mappings (vm.max_map_count); use buffer \"free\"");
    if (base == MAP_FAILED)
        protocol_fail_call("map", transfer->file->path, errno);
    if (io_options->random)
        posix_madvise(base, (size_t)size, POSIX_MADV_RANDOM);
    transfer->mapping = (struct buffer){.data = base, .base = base, .mapped = size};
}

void blocking_open(struct transfer *transfer)
{
    const struct work *work = transfer->work;
    const struct io_options *io_options = io_options_of(work);
    int fd = open(transfer->file->path, io_options->open_flags, TRANSFER_FILE_MODE);
    transfer_opened(transfer, (int)or_errno(fd));
    if (io_options->maps_files && transfer->file->size)
        map_file(transfer);
    if (io_options->reads_ahead && transfer->file->size > work->chunk_size)
        files_expect_sequential_reads(fd);
    if (io_options->reserves_space && transfer->file->size > work->chunk_size)
        files_reserve_space(fd, transfer->file->size);
}

static void copy_chunk(const struct transfer *transfer, struct chunk *chunk, bool writes)
{
    char *in_file = transfer->mapping.data + chunk->offset;
    memcpy(writes ? in_file : chunk->data, writes ? chunk->data : in_file, (size_t)chunk->length);
    chunk->filled = chunk->length;
}

static int64_t call_once(const struct transfer *transfer, const struct chunk *chunk, bool writes)
{
    char *data = chunk->data + chunk->filled;
    size_t size = transfer_request_size(transfer, chunk);
    off_t offset = chunk->offset + chunk->filled;
    return or_errno(writes ? pwrite(transfer->fd, data, size, offset)
                           : pread(transfer->fd, data, size, offset));
}

void blocking_move(struct transfer *transfer, struct chunk *chunk)
{
    const struct io_options *io_options = io_options_of(transfer->work);
    if (transfer->mapping.data)
        copy_chunk(transfer, chunk, io_options->writes);
    else
        while (!transfer_advance(transfer, chunk, call_once(transfer, chunk, io_options->writes)))
            continue;
    if (io_options->syncs_chunks)
        transfer_check(transfer, "sync", or_errno(fsync(transfer->fd)));
    int64_t end = chunk->offset + chunk->length;
    if (io_options->writes_behind && end % WRITE_BEHIND == 0 && end < transfer->file->size)
        files_start_writeback(transfer->fd, end - WRITE_BEHIND, WRITE_BEHIND);
}

void blocking_move_range(struct transfer *transfer, struct lane *lane, int64_t from, int64_t to)
{
    for (int64_t position = from; position < to; position += transfer->work->chunk_size) {
        struct chunk chunk = transfer_place(transfer, lane, position);
        blocking_move(transfer, &chunk);
        transfer_arrived(transfer, lane, &chunk);
    }
}

void blocking_trim(const struct transfer *transfer)
{
    if (transfer_overshoots(transfer))
        transfer_check(transfer, "size", or_errno(ftruncate(transfer->fd, transfer->file->size)));
}

void blocking_close(struct transfer *transfer)
{
    if (transfer->mapping.data)
        buffer_release(&transfer->mapping);
    blocking_trim(transfer);
    if (transfer_needs_last_sync(transfer))
        transfer_check(transfer, "sync", or_errno(fsync(transfer->fd)));
    transfer_check(transfer, "close", or_errno(close(transfer->fd)));
}

void blocking_whole_file(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin(&transfer, work, operation);
    blocking_open(&transfer);
    blocking_move_range(&transfer, lane, 0, transfer.file->size);
    blocking_close(&transfer);
    transfer_end(&transfer, lane);
}

static void consume(const char *data, int64_t length)
{
    uint64_t sums[8] = {0};
    int64_t at = 0;
    for (; at + (int64_t)sizeof sums <= length; at += sizeof sums) {
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            uint64_t word;
            memcpy(&word, data + at + i * sizeof word, sizeof word);
            sums[i] += word;
        }
    }
    for (; at < length; at++)
        sums[0] += (unsigned char)data[at];
    /* Makes the sums count as used, so that the compiler keeps the loads. */
    __asm__ volatile("" : : "m"(sums));
}

static void read_in_place(struct work *work, struct lane *lane, int64_t operation)
{
    struct transfer transfer;
    transfer_begin_bare(&transfer, work, operation);
    blocking_open(&transfer);
    transfer.whole = transfer.mapping;
    transfer.mapping = (struct buffer){0};
    blocking_close(&transfer);
    int64_t size = transfer.whole.mapped;
    struct chunk all = {.length = size,
                        .filled = size,
                        .data = transfer.whole.data,
                        .began_ns = size && io_options_of(work)->timed ? clock_steady_ns() : 0};
    consume(all.data, size);
    transfer_arrived(&transfer, lane, &all);
    transfer_end(&transfer, lane);
}

static void plan_mapping(struct work *work)
{
    thread_team_plan_per_operation(work);
    io_options_of(work)->maps_files = true;
}

static void start_mapping(struct work *work)
{
    const struct io_options *io_options = io_options_of(work);
    bool in_place =
        !io_options->writes && !io_options->random && !io_options->reuse && !io_options->concat;
    thread_team_start_tasks(work, work->operations, in_place ? read_in_place : blocking_whole_file);
}

/* Maps each file and moves every byte, `concurrency` files at a time. A sequential read with `keep`
 * or `free` has the mapping as its buffer and sums its bytes; all else copies chunks. */
const struct strategy disk_mmap = {
    .name = "mmap", .plan = plan_mapping, .start = start_mapping, .iterate = thread_team_iterate};
