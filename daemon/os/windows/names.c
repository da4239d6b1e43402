/* The names in a directory: listing, looking at, making, renaming and deleting them. */

#include "os/windows/system.h"

#include <dirent.h>

/* From the year 1601 to 1970. */
#define UNIX_EPOCH_TICKS INT64_C(116444736000000000)
#define TICKS_PER_SECOND (SECOND / NS_PER_TICK)

/* Windows 10 has these, but MinGW's headers do not. */
#define DISPOSITION_INFO_EX ((FILE_INFO_BY_HANDLE_CLASS)21)
#define DELETE_AS_POSIX (0x1 | 0x2)

enum { STAT_BLOCK = 512 };

/* Keeps errno. */
static int close_after(HANDLE handle, int result)
{
    int cause = errno;
    CloseHandle(handle);
    errno = cause;
    return result;
}

static int describe(HANDLE handle, struct stat *status)
{
    BY_HANDLE_FILE_INFORMATION file;
    if (!GetFileInformationByHandle(handle, &file))
        return fail_with_last();
    FILE_ATTRIBUTE_TAG_INFO tag;
    bool is_link = file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                   GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag) &&
                   IsReparseTagNameSurrogate(tag.ReparseTag);
    mode_t type = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG;
    int64_t size = (int64_t)((uint64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow);
    *status = (struct stat){
        .st_dev = file.dwVolumeSerialNumber,
        .st_ino = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow,
        .st_mode = (mode_t)((is_link ? 0 : type) | ACCESSPERMS),
        .st_nlink = file.nNumberOfLinks,
        .st_size = size,
        .st_blocks = divide_up(size, STAT_BLOCK),
        .st_mtime = (ticks_of(file.ftLastWriteTime) - UNIX_EPOCH_TICKS) / TICKS_PER_SECOND,
    };
    return 0;
}

int fstat(int fd, struct stat *status)
{
    /* On a pipe the call would wait behind another thread's read or write. */
    return GetFileType(handle_of(fd)) == FILE_TYPE_DISK ? describe(handle_of(fd), status)
                                                        : fail_with(ERROR_NOT_SUPPORTED);
}

int fstatat(int at, const char *path, struct stat *status, int flags)
{
    HANDLE handle = handle_open(at, path, 0, flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0, 0);
    return handle ? close_after(handle, describe(handle, status)) : -1;
}

int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

static FILETIME file_time(struct timespec time)
{
    uint64_t ticks = (uint64_t)(time.tv_sec * TICKS_PER_SECOND + UNIX_EPOCH_TICKS);
    return (FILETIME){(DWORD)ticks, (DWORD)(ticks >> 32)};
}

static int set_times(HANDLE handle, const struct timespec times[2])
{
    struct timespec now = {.tv_sec = time(NULL)};
    FILETIME accessed = file_time(times ? times[0] : now);
    FILETIME written = file_time(times ? times[1] : now);
    return result_of(SetFileTime(handle, NULL, &accessed, &written));
}

int utimensat(int at, const char *path, const struct timespec times[2], int flags)
{
    HANDLE handle = handle_open(at, path, FILE_WRITE_ATTRIBUTES, O_NOFOLLOW, 0);
    return handle ? close_after(handle, set_times(handle, times)) : -1;
}

/* A handle that wrote must set the time itself, or closing it would set it again. One that only
 * reads lacks the right. */
int futimens(int fd, const struct timespec times[2])
{
    return set_times(handle_of(fd), times) ? utimensat(fd, ".", times, 0) : 0;
}

int mkdirat(int at, const char *path, mode_t mode)
{
    HANDLE handle =
        handle_open(at, path, FILE_LIST_DIRECTORY, O_CREAT | O_EXCL | O_DIRECTORY, mode);
    return handle ? close_after(handle, 0) : -1;
}

int mkdir(const char *path, mode_t mode)
{
    return mkdirat(AT_FDCWD, path, mode);
}

/* In the older way, the name stays until the last handle is closed, and a virus scanner may have
 * one. But only NTFS has the newer way. */
static int delete_by_handle(HANDLE handle)
{
    ULONG how = DELETE_AS_POSIX;
    FILE_DISPOSITION_INFO older = {TRUE};
    return result_of(SetFileInformationByHandle(handle, DISPOSITION_INFO_EX, &how, sizeof how) ||
                     SetFileInformationByHandle(handle, FileDispositionInfo, &older, sizeof older));
}

int unlinkat(int at, const char *path, int flags)
{
    HANDLE handle = handle_open(at, path, DELETE, O_NOFOLLOW, 0);
    if (!handle)
        return -1;
    FILE_ATTRIBUTE_TAG_INFO tag = {0};
    GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);
    bool is_directory = tag.FileAttributes & FILE_ATTRIBUTE_DIRECTORY &&
                        !(tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                          IsReparseTagNameSurrogate(tag.ReparseTag));
    errno = EISDIR;
    return close_after(handle,
                       is_directory && !(flags & AT_REMOVEDIR) ? -1 : delete_by_handle(handle));
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

int renameat(int from_at, const char *from, int to_at, const char *to)
{
    HANDLE handle = handle_open(from_at, from, DELETE, O_NOFOLLOW, 0);
    if (!handle)
        return -1;
    LOCAL_ARENA(arena);
    UNICODE_STRING name = kernel_path(&arena, to_at, to);
    size_t size = sizeof(FILE_RENAME_INFORMATION) + name.Length;
    FILE_RENAME_INFORMATION *target = arena_alloc(&arena, size, 1);
    target->ReplaceIfExists = TRUE;
    target->RootDirectory = to_at == AT_FDCWD ? NULL : handle_of(to_at);
    target->FileNameLength = name.Length;
    memcpy((char *)target + offsetof(FILE_RENAME_INFORMATION, FileName), name.Buffer, name.Length);
    NTSTATUS status = NtSetInformationFile(handle, &(IO_STATUS_BLOCK){0}, target, (ULONG)size,
                                           FileRenameInformation);
    return close_after(handle, NT_SUCCESS(status) ? 0 : fail_with_status(status));
}

/* A change of names is in the journal, which this flushes. Not every file system lets it. */
int files_sync_directory(int parent_fd, const char *name)
{
    HANDLE handle = handle_open(parent_fd, name, FILE_WRITE_DATA, O_DIRECTORY, 0);
    if (!handle)
        return errno == ENOENT ? -1 : 0;
    FlushFileBuffers(handle);
    return close_after(handle, 0);
}

struct directory {
    int fd;
    const FILE_FULL_DIR_INFO *next; /* NULL when the block is used up */
    struct dirent entry;
    _Alignas(8) char block[32 * 1024];
};

DIR *fdopendir(int fd)
{
    DIR *directory = xmalloc(sizeof *directory);
    directory->fd = fd;
    directory->next = NULL;
    return directory;
}

DIR *opendir(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY);
    return fd < 0 ? NULL : fdopendir(fd);
}

struct dirent *readdir(DIR *directory)
{
    if (!directory->next &&
        !GetFileInformationByHandleEx(handle_of(directory->fd), FileFullDirectoryInfo,
                                      directory->block, sizeof directory->block))
        return NULL;
    const FILE_FULL_DIR_INFO *found = directory->next ? directory->next : (void *)directory->block;
    directory->next = found->NextEntryOffset
                          ? (const void *)((const char *)found + found->NextEntryOffset)
                          : NULL;
    char *name = directory->entry.d_name;
    name[WideCharToMultiByte(CP_UTF8, 0, found->FileName,
                             (int)(found->FileNameLength / sizeof(WCHAR)), name,
                             sizeof directory->entry.d_name - 1, NULL, NULL)] = '\0';
    return &directory->entry;
}

int closedir(DIR *directory)
{
    int result = close(directory->fd);
    free(directory);
    return result;
}
