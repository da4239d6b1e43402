#include "store/inspection.h"

#include "os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 512, LOG_HEADER = 32 };

/* The database is never opened here: closing it would drop this process's locks on it. */
static int64_t size_of(const char *path, const char *suffix)
{
    struct stat status;
    char *whole = xasprintf("%s%s", path, suffix);
    int64_t size = stat(whole, &status) ? 0 : status.st_size;
    free(whole);
    return size;
}

bool inspection_has_log(const char *path)
{
    return size_of(path, "-wal") > 0;
}

/* All zeros are what a power cut leaves of a log that was only just begun. */
static bool log_is_spoilt(const char *path)
{
    static const char magic[] = {0x37, 0x7F, 0x06};
    static const char zeros[4096];
    char start[sizeof zeros];
    char *log = xasprintf("%s-wal", path);
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, start, sizeof start);
    files_close(&fd);
    free(log);
    return length > LOG_HEADER && memcmp(start, magic, sizeof magic) != 0 &&
           memcmp(start, zeros, (size_t)length) != 0;
}

int inspection_check_files(const char *path, struct error *error)
{
    bool has_log = inspection_has_log(path); /* first, since a running daemon makes it second */
    int64_t size = size_of(path, "");
    if (size < SMALLEST_PAGE && has_log)
        return error_set(error, ERROR_INVALID,
                         "%s is empty or gone, but its log is there. Restore a backup, or move "
                         "both away to start anew.",
                         path);
    if (size < SMALLEST_PAGE && size)
        return error_set(error, ERROR_INVALID, "%s is cut short. Restore a backup.", path);
    return log_is_spoilt(path) ? error_set(error, ERROR_INVALID,
                                           "%s-wal is damaged. Restore a backup, or move it away "
                                           "to go on without the latest commits.",
                                           path)
                               : 0;
}
