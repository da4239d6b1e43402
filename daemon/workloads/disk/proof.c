#include "workloads/disk/proof.h"

#include "base/random.h"
#include "workloads/disk/pattern.h"
#include "workloads/disk/transfer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMPED_EVERY (4 * KIB)

static uint64_t mark(int64_t operation, int64_t offset)
{
    return random_mix(random_mix((uint64_t)operation + 1) + (uint64_t)offset);
}

uint64_t proof_of_chunk(int64_t operation, int64_t offset, int64_t length)
{
    return mark(operation, offset + length) - mark(operation, offset);
}

void proof_check_coverage(const struct work *work, int64_t operations, int64_t passes)
{
    uint64_t balance = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        balance += work->lanes[i].coverage;
    for (int64_t operation = 0; operation < operations; operation++)
        balance -=
            proof_of_chunk(operation, 0, work_file(work, operation)->size) * (uint64_t)passes;
    if (balance)
        protocol_fail(RUN_FAILED, "verification failed: a chunk was skipped or moved twice");
}

void proof_spoil(const struct file *file, int64_t offset, char *data, int64_t length)
{
    content_fill(file->content, offset, data, (size_t)length);
    for (const char *end = data + length; data < end; data++)
        *data ^= 1;
}

_Noreturn void proof_fail_at(const struct file *file, int64_t offset)
{
    protocol_fail(RUN_FAILED, "verification failed: byte %" PRId64 " of %s is not what was written",
                  offset, file->path);
}

void proof_check_content(const struct file *file, int64_t offset, const char *data, int64_t length)
{
    int64_t wrong = content_find_mismatch(file->content, offset, data, (size_t)length);
    if (wrong >= 0)
        proof_fail_at(file, wrong);
}

static void stamp_pages(int64_t operation, int64_t offset, char *data, int64_t length)
{
    for (int64_t at = 0; at < length; at += STAMPED_EVERY) {
        uint64_t stamp = mark(operation, offset + at);
        if (length - at >= (int64_t)sizeof stamp)
            memcpy(data + at, &stamp, sizeof stamp);
        else
            memcpy(data + at, &stamp, (size_t)(length - at));
    }
}

void proof_make_chunk(const struct work *work, int64_t operation, int64_t offset, char *data,
                      const char *pattern, int64_t length)
{
    if (work->chunk_size <= LARGEST_SCRAMBLED_CHUNK)
        pattern_scramble(data, pattern, length,
                         ~mark(operation, offset - offset % work->chunk_size));
    else if (pattern)
        memcpy(data, pattern, (size_t)length);
    stamp_pages(operation, offset, data, length);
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
        pattern_fill(within, found, length);
        proof_make_chunk(work, operation, offset, expected, found, length);
        if (pread(fd, found, (size_t)length, offset) != length)
            proof_fail_at(file, offset);
        bool differs = memcmp(found, expected, (size_t)length) != 0;
        for (int64_t i = 0; differs && i < length; i++)
            if (found[i] != expected[i])
                proof_fail_at(file, offset + i);
    }
    close(fd);
}

void proof_check_written(const struct work *work)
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
