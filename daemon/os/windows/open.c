/* Opening and closing. It goes through NtCreateFile(), the only call that can start from an open
 * directory. Others may always read, write, rename and delete the file meanwhile, as on POSIX. */

#include "os/windows/system.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define O_DIRECT UV_FS_O_DIRECT
#define O_OVERLAPPED 0x00400000

_Static_assert(O_DSYNC == UV_FS_O_DSYNC && O_SYNC == UV_FS_O_SYNC, "libuv takes our flags");

const int files_direct_flag = O_DIRECT;
const int files_shared_flag = O_OVERLAPPED;
/* NTFS and FAT purge a file from the cache when its only handles are unbuffered. */
const int files_evicting_flag = O_DIRECT;

static int flags_of_descriptor[MOST_DESCRIPTORS];

/* Grants all rights to this process's user, and inherits none for anybody else. */
static PSECURITY_DESCRIPTOR make_private(struct arena *arena)
{
    struct {
        TOKEN_USER token;
        BYTE room[SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    char *id = NULL;
    PSECURITY_DESCRIPTOR security = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return NULL;
    if (GetTokenInformation(token, TokenUser, &user, sizeof user, &(DWORD){0}) &&
        ConvertSidToStringSidA(user.token.User.Sid, &id))
        ConvertStringSecurityDescriptorToSecurityDescriptorA(
            arena_printf(arena, "O:%sD:P(A;;FA;;;%s)", id, id), SDDL_REVISION_1, &security, NULL);
    LocalFree(id);
    CloseHandle(token);
    return security;
}

static ULONG disposition_of(int flags)
{
    if (!(flags & O_CREAT))
        return flags & O_TRUNC ? FILE_OVERWRITE : FILE_OPEN;
    return flags & O_EXCL ? FILE_CREATE : flags & O_TRUNC ? FILE_OVERWRITE_IF : FILE_OPEN_IF;
}

static ULONG options_of(int flags)
{
    return (flags & O_OVERLAPPED ? 0 : FILE_SYNCHRONOUS_IO_NONALERT) |
           (flags & O_DIRECT ? FILE_NO_INTERMEDIATE_BUFFERING : 0) |
           (flags & (O_DSYNC | O_SYNC) ? FILE_WRITE_THROUGH : 0) |
           (flags & O_DIRECTORY ? FILE_DIRECTORY_FILE : 0) |
           (flags & O_NOFOLLOW ? FILE_OPEN_REPARSE_POINT : 0);
}

static ACCESS_MASK rights_of(int flags)
{
    return (flags & O_WRONLY ? 0 : GENERIC_READ) |
           (flags & (O_WRONLY | O_RDWR) ? GENERIC_WRITE : 0);
}

HANDLE handle_open(int at, const char *path, ACCESS_MASK rights, int flags, mode_t mode)
{
    LOCAL_ARENA(arena);
    UNICODE_STRING name = kernel_path(&arena, at, path);
    OBJECT_ATTRIBUTES object = {.Length = sizeof object,
                                .RootDirectory =
                                    at == AT_FDCWD || path_root_length(path) ? NULL : handle_of(at),
                                .ObjectName = &name,
                                .Attributes = OBJ_CASE_INSENSITIVE};
    if (flags & O_CREAT && !(mode & 077) && !(object.SecurityDescriptor = make_private(&arena))) {
        fail_with(ERROR_INVALID_SECURITY_DESCR);
        return NULL;
    }
    HANDLE handle;
    NTSTATUS status = NtCreateFile(&handle, rights | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object,
                                   &(IO_STATUS_BLOCK){0}, NULL, FILE_ATTRIBUTE_NORMAL, SHARE_ALL,
                                   disposition_of(flags), options_of(flags), NULL, 0);
    LocalFree(object.SecurityDescriptor);
    if (NT_SUCCESS(status))
        return handle;
    fail_with_status(status);
    return NULL;
}

int descriptor_of(HANDLE handle)
{
    int fd = _open_osfhandle((intptr_t)handle, _O_NOINHERIT);
    if (fd >= 0 && fd < MOST_DESCRIPTORS)
        return fd;
    fd < 0 ? CloseHandle(handle) : _close(fd);
    errno = EMFILE;
    return -1;
}

HANDLE descriptor_reopen(int fd)
{
    int flags = flags_of_descriptor[fd] & ~(O_CREAT | O_EXCL | O_TRUNC);
    return handle_open(fd, ".", rights_of(flags), flags, 0);
}

static int open_with_mode(int at, const char *path, int flags, mode_t mode)
{
    if (string_ends_with(path, "/."))
        flags &= ~O_NOFOLLOW;
    HANDLE handle = handle_open(at, path, rights_of(flags), flags, mode);
    FILE_ATTRIBUTE_TAG_INFO tag;
    if (handle && flags & O_NOFOLLOW &&
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag) &&
        tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) {
        CloseHandle(handle);
        errno = ELOOP;
        /* A deduplicated or compressed file is a reparse point too, but no link. */
        flags &= ~O_NOFOLLOW;
        handle = IsReparseTagNameSurrogate(tag.ReparseTag)
                     ? NULL
                     : handle_open(at, path, rights_of(flags), flags, mode);
    }
    int fd = handle ? descriptor_of(handle) : -1;
    if (fd >= 0)
        flags_of_descriptor[fd] = flags;
    return fd;
}

#define MODE_AFTER(flags)                                                                          \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, flags);                                                                \
        int given = (flags)&O_CREAT ? va_arg(arguments, int) : 0;                                  \
        va_end(arguments);                                                                         \
        (mode_t) given;                                                                            \
    })

int open(const char *path, int flags, ...)
{
    return open_with_mode(AT_FDCWD, path, flags, MODE_AFTER(flags));
}

int openat(int at, const char *path, int flags, ...)
{
    return open_with_mode(at, path, flags, MODE_AFTER(flags));
}

int close(int fd)
{
    ports_forget(fd);
    return _close(fd);
}

int access(const char *path, int mode)
{
    ACCESS_MASK rights = (mode & R_OK ? FILE_READ_DATA : 0) | (mode & W_OK ? FILE_WRITE_DATA : 0) |
                         (mode & X_OK ? FILE_EXECUTE : 0);
    errno = ENOENT;
    HANDLE handle = *path ? handle_open(AT_FDCWD, path, rights, 0, 0) : NULL;
    return handle ? result_of(CloseHandle(handle)) : -1;
}

int64_t files_raise_descriptor_limit(void)
{
    return MOST_DESCRIPTORS;
}
