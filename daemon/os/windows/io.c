/* The data of an open file: reading, writing, mapping and syncing it. */

#include "os/windows/system.h"

#include <sys/mman.h>

static ssize_t count_or_failure(BOOL succeeded, DWORD count, bool reads)
{
    if (succeeded)
        return count;
    DWORD code = GetLastError();
    return reads && (code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE) ? 0 : fail_with(code);
}

static DWORD call_size(size_t size)
{
    return (DWORD)smaller((int64_t)size, 2 * GIB);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    DWORD count = 0;
    BOOL succeeded = ReadFile(handle_of(fd), bytes, call_size(size), &count, NULL);
    return count_or_failure(succeeded, count, true);
}

ssize_t write(int fd, const void *bytes, size_t length)
{
    DWORD count = 0;
    BOOL succeeded = WriteFile(handle_of(fd), bytes, call_size(length), &count, NULL);
    return count_or_failure(succeeded, count, false);
}

static ssize_t move_at(int fd, void *bytes, size_t size, off_t offset, bool reads)
{
    /* Several threads may use a shared descriptor, so each waits for an event of its own. The
     * event's lowest bit keeps the call's end out of a completion port. */
    static _Thread_local HANDLE event;
    if (!event && !(event = CreateEventW(NULL, TRUE, FALSE, NULL)))
        return fail_with_last();
    OVERLAPPED call = {
        .Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32), .hEvent = (char *)event + 1};
    HANDLE file = handle_of(fd);
    DWORD count = 0;
    BOOL succeeded = reads ? ReadFile(file, bytes, call_size(size), &count, &call)
                           : WriteFile(file, bytes, call_size(size), &count, &call);
    if (!succeeded && GetLastError() == ERROR_IO_PENDING)
        succeeded = GetOverlappedResult(file, &call, &count, TRUE);
    return count_or_failure(succeeded, count, reads);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    return move_at(fd, bytes, size, offset, true);
}

ssize_t pwrite(int fd, const void *bytes, size_t length, off_t offset)
{
    return move_at(fd, (void *)bytes, length, offset, false);
}

int ftruncate(int fd, off_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return result_of(
        SetFileInformationByHandle(handle_of(fd), FileEndOfFileInfo, &end, sizeof end));
}

/* NTFS allocates up to the end of a file, without writing there. */
void files_reserve_space(int fd, int64_t size)
{
    ftruncate(fd, size);
}

int fsync(int fd)
{
    return result_of(FlushFileBuffers(handle_of(fd)));
}

int files_sync(int fd, bool data_only)
{
    return fsync(fd);
}

/* Only an administrator may, and only a project's code needs it. */
void files_sync_file_system(const char *path)
{
}

void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    errno = ENOSYS;
    if (flags & MAP_FIXED || offset)
        return MAP_FAILED;
    bool writes = protection & PROT_WRITE;
    HANDLE section = NULL;
    void *start = NULL;
    if (flags & MAP_ANONYMOUS)
        start = VirtualAlloc(NULL, length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    else if ((section = CreateFileMappingW(handle_of(fd), NULL,
                                           writes ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL)))
        start = MapViewOfFile(section, writes ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, length);
    if (!start)
        fail_with_last();
    if (section)
        CloseHandle(section);
    return start;
}

/* Each of the two calls refuses the other's kind of memory. */
int munmap(void *start, size_t length)
{
    return result_of(VirtualFree(start, 0, MEM_RELEASE) || UnmapViewOfFile(start));
}

int files_flush_mapping(void *start, int64_t length)
{
    return result_of(FlushViewOfFile(start, (SIZE_T)length));
}

/* Windows takes such hints only when a file is opened, and detects sequential reads by itself. */
int posix_madvise(void *start, size_t length, int advice)
{
    return 0;
}

void files_expect_reads(int fd, enum read_order order)
{
}

/* The flags of open() have done these two. */
int files_bypass_cache(int fd)
{
    return 0;
}

void files_drop_cached_pages(int fd, int64_t offset, int64_t length)
{
}

int64_t files_count_cached_pages(int fd, int64_t offset, int64_t length)
{
    return -1;
}
