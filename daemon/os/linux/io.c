/* The calls on files and sockets that POSIX lacks. */

#include "base/numbers.h"
#include "os/os.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

const char host_lock_default_path[] = "/dev/shm/benchd-host";
const int files_direct_flag = O_DIRECT;
const bool sockets_need_receipt = false;

int files_bypass_cache(int fd)
{
    return 0;
}

int files_sync(int fd, bool data_only)
{
    return data_only ? fdatasync(fd) : fsync(fd);
}

int socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}

void files_close_from(int fd)
{
    closefrom(fd);
}

void files_sync_file_system(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        syncfs(fd);
    files_close(&fd);
}

int files_open_temporary(const char *directory)
{
    int fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    /* Not every file system can do that. */
    char *path = xasprintf("%s/upload-XXXXXX", directory);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}

int64_t disk_direct_alignment(int fd)
{
#ifdef STATX_DIOALIGN
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &status) == 0 &&
        status.stx_mask & STATX_DIOALIGN)
        return larger(status.stx_dio_offset_align, status.stx_dio_mem_align);
#endif
    return 4096; /* no answer, as from btrfs; this is enough for any common device */
}

void files_drop_cached_pages(int fd, int64_t offset, int64_t length)
{
    posix_fadvise(fd, offset, length, POSIX_FADV_DONTNEED);
}

void files_expect_reads(int fd, enum read_order order)
{
    posix_fadvise(fd, 0, 0, order == READS_RANDOM ? POSIX_FADV_RANDOM : POSIX_FADV_SEQUENTIAL);
}

void files_reserve_space(int fd, int64_t size)
{
    fallocate(fd, 0, 0, size);
}

void files_start_writeback(int fd, int64_t offset, int64_t length)
{
    sync_file_range(fd, offset, length, SYNC_FILE_RANGE_WRITE);
}

int files_await_writeback(int fd, int64_t offset, int64_t length)
{
    int result = sync_file_range(fd, offset, length, SYNC_FILE_RANGE_WAIT_BEFORE);
    return result && (errno == EIO || errno == ENOSPC) ? -1 : 0;
}

int socket_open_tcp(int family, int unanswered_ms)
{
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &unanswered_ms, sizeof unanswered_ms))
        files_close(&fd);
    return fd;
}

bool socket_peer_has_closed(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLRDHUP}, 1, 0) > 0;
}

void supervisor_tell(const char *state)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length > sizeof address.sun_path)
        return;
    for (size_t i = *path == '@'; i < length; i++) /* an abstract name starts with a zero */
        address.sun_path[i] = path[i];
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, state, strlen(state), MSG_NOSIGNAL, (struct sockaddr *)&address,
                         (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
        log_warning("cannot notify %s: %s", path, strerror(errno));
    files_close(&fd);
}

/* A sync finds the pages that were written through a mapping. */
int files_flush_mapping(void *start, int64_t length)
{
    return 0;
}
