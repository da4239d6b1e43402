#include "workloads/disk/blocking.h"

#include "base/error.h"
#include "worker/protocol.h"

#include <errno.h>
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
        protocol_fail("unsupported", "out of mappings (vm.max_map_count); use buffer \"free\"");
    if (base == MAP_FAILED)
        protocol_fail_call("map", transfer->file->path, errno);
    if (io_options->random)
        madvise(base, (size_t)size, MADV_RANDOM);
    transfer->mapping = (struct buffer){.data = base, .base = base, .mapped = size};
}

void blocking_open(struct transfer *transfer)
{
    const struct work *work = transfer->work;
    int fd = open(transfer->file->path, io_options_of(work)->open_flags, TRANSFER_FILE_MODE);
    transfer_opened(transfer, (int)or_errno(fd));
    if (work->maps_files && transfer->file->size)
        map_file(transfer);
    if (work->reads_ahead && transfer->file->size > work->chunk_size)
        posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
    /* A file system that cannot reserve space writes just as well without. */
    if (work->reserves_space && transfer->file->size > work->chunk_size)
        fallocate(fd, 0, 0, transfer->file->size);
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
    if (transfer->work->writes_behind && end % WRITE_BEHIND == 0 && end < transfer->file->size)
        sync_file_range(transfer->fd, end - WRITE_BEHIND, WRITE_BEHIND, SYNC_FILE_RANGE_WRITE);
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
