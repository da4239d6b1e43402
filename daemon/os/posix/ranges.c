/* Ranges of a file: their locks, and their pages in the cache. Linux and macOS agree on these. */

#include "base/numbers.h"
#include "os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int files_try_lock_byte(int fd, int64_t byte, bool exclusive)
{
    struct flock lock = {.l_type = exclusive ? F_WRLCK : F_RDLCK, .l_start = byte, .l_len = 1};
    int result = fcntl(fd, F_OFD_SETLK, &lock);
    if (result && errno == EACCES)
        errno = EWOULDBLOCK;
    return result;
}

void files_unlock_byte(int fd, int64_t byte)
{
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK, .l_start = byte, .l_len = 1});
}

bool files_byte_is_locked(int fd, int64_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    return fcntl(fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

int64_t files_count_cached_pages(int fd, int64_t offset, int64_t length)
{
    /* mincore() calls every page resident unless we own the file or may write to it. */
    struct stat status;
    if (geteuid() != 0 && (fstat(fd, &status) || status.st_uid != geteuid()))
        return -1;
    void *mapping = mmap(NULL, (size_t)length, PROT_READ, MAP_SHARED, fd, offset);
    if (mapping == MAP_FAILED)
        return -1;
    int64_t pages = divide_up(length, getpagesize());
    unsigned char *flags = xmalloc((size_t)pages);
    int64_t resident = mincore(mapping, (size_t)length, (void *)flags) ? -1 : 0;
    munmap(mapping, (size_t)length);
    while (resident >= 0 && pages--)
        resident += flags[pages] & 1;
    free(flags);
    return resident;
}
