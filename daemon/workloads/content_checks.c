/* The daemon's own checks of what files hold. */
#include "workloads/workload.h"

#include "base/numbers.h"
#include "model/content.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK = 64 * 1024 };

static bool has_content(int fd, int64_t size, int64_t index, const struct cancel_token *cancel)
{
    char block[BLOCK];
    struct content content = content_of_file(size, index, false);
    int64_t offset = 0;
    ssize_t got;
    while (!cancel_due(cancel) && (got = read(fd, block, sizeof block)) > 0 &&
           content_find_mismatch(content, offset, block, (size_t)got) < 0)
        offset += got;
    return offset == size;
}

const char *workload_check_file(const struct output *output, int directory_fd, const char *name,
                                int64_t size, int64_t index)
{
    struct stat status;
    if (fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
        status.st_size != size)
        return "is not a file of the right size";
    if (output->request->mode != REQUEST_CHECK || !size)
        return NULL;
    int fd = openat(directory_fd, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool is_right = has_content(fd, size, index, output->cancel);
    files_close(&fd);
    return is_right ? NULL : "has the wrong content";
}

static uint32_t checksum_of(struct content content, int64_t size, const struct cancel_token *cancel)
{
    char block[BLOCK];
    uLong checksum = 0;
    for (int64_t offset = 0; offset < size && !cancel_due(cancel); offset += BLOCK) {
        int64_t length = smaller(BLOCK, size - offset);
        content_fill(content, offset, block, (size_t)length);
        checksum = crc32(checksum, (const Bytef *)block, (uInt)length);
    }
    return (uint32_t)checksum;
}

int workload_check_checksum(const struct sample_request *request, int64_t checksum,
                            const struct cancel_token *cancel, struct error *error)
{
    bool text = request->bench.encoding == ENCODING_UTF8;
    uint32_t sum = 0;
    FOR_EACH (group, request->file_groups)
        for (int64_t index = group->first; index < group->first + group->count; index++)
            sum += checksum_of(content_of_file(group->size, index, text), group->size, cancel);
    if (checksum == (uint32_t)(sum * (uint64_t)request->bench.passes))
        return 0;
    return error_set(error, ERROR_SYSTEM,
                     "verification failed: the bytes that arrived are not what was written");
}
