/* Every source file for Windows starts with this. It adds the part of POSIX that benchd uses to the
 * C library's headers; the files of os/windows/ define it. Paths are UTF-8.
 *
 * The C library has calls of some of these names, with other meanings, and libuv relies on those.
 * So ours have symbols of their own. */
#pragma once

#define NO_OLDNAMES
#define _WIN32_WINNT 0x0A00 /* NOLINT(bugprone-reserved-identifier) */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

typedef int64_t off_t;
typedef _pid_t pid_t;
typedef unsigned short mode_t;

#include <sys/stat.h>
#include <time.h>
#include <uv/errno.h>

/* MinGW brings a printf() that follows the standard. */
#define PRINTF_FORMAT __MINGW_PRINTF_FORMAT

#undef PATH_MAX
#define PATH_MAX 4096

#define POSIX(name) __asm__("posix_" #name)

/* With libuv's numbers, one of its results is a negative errno, as on other systems. */
#undef EBUSY
#undef ECANCELED
#undef EEXIST
#undef EFBIG
#undef EINVAL
#undef EISDIR
#undef ELOOP
#undef EMFILE
#undef ENOENT
#undef ENOMEM
#undef ENOSPC
#undef ENOSYS
#undef ENOTDIR
#undef EPIPE
#undef EWOULDBLOCK
#define EBUSY (-UV__EBUSY)
#define ECANCELED (-UV__ECANCELED)
#define EDQUOT 4000 /* a full quota is reported as ENOSPC */
#define EEXIST (-UV__EEXIST)
#define EFBIG (-UV__EFBIG)
#define EINVAL (-UV__EINVAL)
#define EISDIR (-UV__EISDIR)
#define ELOOP (-UV__ELOOP)
#define EMFILE (-UV__EMFILE)
#define ENOENT (-UV__ENOENT)
#define ENOMEM (-UV__ENOMEM)
#define ENOSPC (-UV__ENOSPC)
#define ENOSYS (-UV__ENOSYS)
#define ENOTDIR (-UV__ENOTDIR)
#define EPIPE (-UV__EPIPE)
#define EWOULDBLOCK (-UV__EAGAIN)

/* The first seven mean the same to uv_fs_open(). */
#define O_RDONLY _O_RDONLY
#define O_WRONLY _O_WRONLY
#define O_RDWR _O_RDWR
#define O_CREAT _O_CREAT
#define O_EXCL _O_EXCL
#define O_DSYNC 0x04000000
#define O_SYNC 0x08000000
#define O_TRUNC _O_TRUNC
#define O_DIRECTORY 0x00100000
#define O_NOFOLLOW 0x00200000
#define O_CLOEXEC _O_NOINHERIT /* as every descriptor is */
#define O_NONBLOCK 0

#define AT_FDCWD (-100)
#define AT_SYMLINK_NOFOLLOW 1
#define AT_REMOVEDIR 2

#define S_IFBLK 0x3000
#define S_IFDIR _S_IFDIR
#define S_IFREG _S_IFREG
#define S_ISDIR(mode) (((mode)&_S_IFMT) == S_IFDIR)
#define S_ISREG(mode) (((mode)&_S_IFMT) == S_IFREG)
#define S_IRWXU 0700
#define ACCESSPERMS 0777
#undef stat
#undef fstat

struct stat {
    uint64_t st_dev;
    uint64_t st_ino;
    mode_t st_mode;
    int64_t st_nlink;
    int64_t st_size;
    int64_t st_blocks;
    time_t st_mtime;
};

/* A mode without rights for others gives a new file an access list with its maker alone. */
int open(const char *path, int flags, ...) POSIX(open);
int openat(int at, const char *path, int flags, ...) POSIX(openat);
int stat(const char *path, struct stat *status) POSIX(stat);
int fstat(int fd, struct stat *status) POSIX(fstat);
int fstatat(int at, const char *path, struct stat *status, int flags) POSIX(fstatat);
int mkdir(const char *path, mode_t mode) POSIX(mkdir);
int mkdirat(int at, const char *path, mode_t mode) POSIX(mkdirat);
int renameat(int from_at, const char *from, int to_at, const char *to) POSIX(renameat);
#define rename(from, to) renameat(AT_FDCWD, from, AT_FDCWD, to)
int futimens(int fd, const struct timespec times[2]) POSIX(futimens);
int utimensat(int at, const char *path, const struct timespec times[2], int flags) POSIX(utimensat);

char *posix_strerror(int number);
char *posix_getenv(const char *name);
#define strerror posix_strerror
#define getenv posix_getenv
#define strdup _strdup
#define strcasecmp _stricmp
#define strncasecmp _strnicmp
#define timegm _mkgmtime
char *strsep(char **rest, const char *separators);
char *strcasestr(const char *text, const char *part);
void *memmem(const void *bytes, size_t length, const void *part, size_t part_length);
ssize_t getline(char **line, size_t *capacity, FILE *stream);
double lgamma_r(double x, int *sign);

/* Only the code that runs a project calls these, which it never does here. They fail. */
int chmod(const char *path, mode_t mode) POSIX(chmod);
int fchmodat(int at, const char *path, mode_t mode, int flags) POSIX(fchmodat);
char *realpath(const char *path, char *resolved);
int setenv(const char *name, const char *value, int overwrite);
const char *strsignal(int number);
