/* Locks on files. Windows locks only ranges, so a whole file's lock is a byte of its own. */

#include "os/windows/system.h"

#define BYTE_FOR_WHOLE_FILE (INT64_MAX - 1)

enum { SHARED_TRIES = 3 };

static OVERLAPPED place_of(int64_t byte)
{
    return (OVERLAPPED){.Offset = (DWORD)byte, .OffsetHigh = (DWORD)(byte >> 32)};
}

static int lock(int fd, int64_t byte, bool exclusive, bool waits)
{
    OVERLAPPED place = place_of(byte);
    DWORD flags =
        (exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0) | (waits ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
    return result_of(LockFileEx(handle_of(fd), flags, 0, 1, 0, &place));
}

/* In %ProgramData%, every user may read a new file, and that is enough to lock it. */
int files_open_public_lock(const char *path)
{
    return open(path, O_RDONLY | O_CREAT | O_NOFOLLOW, 0444);
}

int files_try_lock(int fd, bool exclusive)
{
    return lock(fd, BYTE_FOR_WHOLE_FILE, exclusive, false);
}

int files_await_lock(int fd, bool exclusive)
{
    return lock(fd, BYTE_FOR_WHOLE_FILE, exclusive, true);
}

int files_try_lock_byte(int fd, int64_t byte, bool exclusive)
{
    /* files_byte_is_locked() may have the byte for a moment. */
    for (int tries = 1; !exclusive && tries < SHARED_TRIES; tries++, Sleep(1))
        if (lock(fd, byte, false, false) == 0)
            return 0;
    return lock(fd, byte, exclusive, false);
}

void files_unlock_byte(int fd, int64_t byte)
{
    OVERLAPPED place = place_of(byte);
    UnlockFileEx(handle_of(fd), 0, 1, 0, &place);
}

/* The only way to ask is to try. The descriptor's own lock counts too. */
bool files_byte_is_locked(int fd, int64_t byte)
{
    if (lock(fd, byte, true, false))
        return true;
    files_unlock_byte(fd, byte);
    return false;
}
