/* Part of posix.h. */
#pragma once

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

#undef F_OK
#undef X_OK
#undef W_OK
#undef R_OK
enum { F_OK = 0, X_OK = 1, W_OK = 2, R_OK = 4 };

/* These two are not for a descriptor with files_shared_flag, which has no position. */
ssize_t read(int fd, void *bytes, size_t size) POSIX(read);
ssize_t write(int fd, const void *bytes, size_t length) POSIX(write);
/* These two move the position of any other descriptor. */
ssize_t pread(int fd, void *bytes, size_t size, off_t offset) POSIX(pread);
ssize_t pwrite(int fd, const void *bytes, size_t length, off_t offset) POSIX(pwrite);
int ftruncate(int fd, off_t size) POSIX(ftruncate);
int fsync(int fd) POSIX(fsync);
int close(int fd) POSIX(close);
int access(const char *path, int mode) POSIX(access);
int unlink(const char *path) POSIX(unlink);
int unlinkat(int at, const char *path, int flags) POSIX(unlinkat);
int getpid(void) POSIX(getpid);
int getpagesize(void) POSIX(getpagesize);

/* Only a project's code and the launcher need these. They fail. */
int chdir(const char *path) POSIX(chdir);
int execv(const char *program, char *const arguments[]) POSIX(execv);
