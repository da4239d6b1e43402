/* The proof that reads and writes were done: see transfer.h. */

#include "base/random.h"
#include "workloads/disk/transfer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMPED_EVERY (4 * KIB)
#define READ_BACK_BLOCK MIB

static uint64_t mark(int64_t operation, int64_t offset)
{
    return random_mix(random_mix((uint64_t)operation + 1) + (uint64_t)offset);
}

uint64_t proof_of_chunk(int64_t operation, int64_t offset, int64_t length)
{
    return mark(operation, offset + length) - mark(operation, offset);
}

void proof_check_coverage(const struct work *work)
{
    uint64_t balance = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        balance += work->lanes[i].coverage;
    for (int64_t operation = 0; operation < work->operations; operation++)
        balance -= proof_of_chunk(operation, 0, work_file(work, operation)->size);
    if (balance)
        protocol_fail(RUN_FAILED, "verification failed: a chunk was skipped or moved twice");
}

void proof_spoil(const struct file *file, int64_t offset, char *data, int64_t length)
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

void proof_check_content(const struct file *file, int64_t offset, const char *data, int64_t length)
{
    int64_t wrong = content_find_mismatch(file->content, offset, data, (size_t)length);
    if (wrong >= 0)
        fail_at(file, wrong);
}

static void fill_pattern_from(int64_t start, char *data, int64_t length)
{
    content_fill(content_of_file(0, 0, false), start, data, (size_t)length);
}

void proof_fill_pattern(char *data, int64_t length)
{
    fill_pattern_from(0, data, length);
}

void proof_stamp(int64_t operation, int64_t offset, char *data, int64_t length)
{
    for (int64_t at = 0; at < length; at += STAMPED_EVERY) {
        uint64_t stamp = mark(operation, offset + at);
        if (length - at >= (int64_t)sizeof stamp)
            memcpy(data + at, &stamp, sizeof stamp);
        else
            memcpy(data + at, &stamp, (size_t)(length - at));
    }
}

static void read_back(const struct work *work, int64_t operation, char *found, char *expected)
{
    const struct file *file = work_file(work, operation);
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        protocol_fail_call("read back", file->path, errno);
    for (int64_t offset = 0, length; offset < file->size; offset += length) {
        int64_t within = offset % work->chunk_size;
        length = smaller(smaller(READ_BACK_BLOCK, work->chunk_size - within), file->size - offset);
        fill_pattern_from(within, expected, length);
        proof_stamp(operation, offset, expected, length);
        if (pread(fd, found, (size_t)length, offset) != length)
            fail_at(file, offset);
        if (memcmp(found, expected, (size_t)length) == 0)
            continue;
        for (int64_t i = 0; i < length; i++)
            if (found[i] != expected[i])
                fail_at(file, offset + i);
    }
    close(fd);
}

void proof_check_written(const struct work *work)
{
    char *blocks = work->checking ? xmalloc(2 * READ_BACK_BLOCK) : NULL;
    for (int64_t operation = 0; operation < work->operations; operation++) {
        const struct file *file = work_file(work, operation);
        struct stat status;
        if (stat(file->path, &status) || status.st_size != file->size)
            protocol_fail(RUN_FAILED, "verification failed: %s is not %" PRId64 " bytes long",
                          file->path, file->size);
        if (blocks)
            read_back(work, operation, blocks, blocks + READ_BACK_BLOCK);
    }
    free(blocks);
}
