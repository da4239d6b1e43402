/* Files and sockets, without the calls that Linux adds. */

#include "os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

const char host_lock_default_path[] = "/tmp/benchd-host";
const int files_direct_flag = 0;
const bool sockets_need_receipt = true;

int64_t disk_direct_alignment(int fd)
{
    return getpagesize();
}

int files_flush_mapping(void *start, int64_t length)
{
    return msync(start, (size_t)length, MS_SYNC);
}

void files_sync_file_system(const char *path)
{
    sync();
}

int files_open_temporary(const char *directory)
{
    char *path = xasprintf("%s/upload-XXXXXX", directory);
    int fd = mkstemp(path);
    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        unlink(path);
    }
    free(path);
    return fd;
}

int socket_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return -1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return 0;
}

void files_close_from(int fd)
{
    for (long end = sysconf(_SC_OPEN_MAX); fd < end; fd++)
        close(fd);
}
