/* What the files of this folder share. It comes before any other header. */
#pragma once

#define WITH_ALL_OF_WIN32
#include <uv.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "os/os.h"

#include <io.h>
#include <unistd.h>

/* The C library has room for no more. */
enum { MOST_DESCRIPTORS = 2048 };

/* These set errno and return -1: from a code of Windows, from the thread's last one, and from a
 * status of the kernel. */
int fail_with(DWORD code);
#define fail_with_last() fail_with(GetLastError())
#define fail_with_status(status) fail_with(RtlNtStatusToDosError(status))

/* 0 or -1 for the result of a call that returns BOOL. */
static inline int result_of(BOOL succeeded)
{
    return succeeded ? 0 : fail_with_last();
}

static inline HANDLE handle_of(int fd)
{
    return fd < 0 ? INVALID_HANDLE_VALUE : uv_get_osfhandle(fd);
}

/* Takes the handle over, even when it fails. */
int descriptor_of(HANDLE handle);
/* Another handle of the descriptor's file, opened as that was. */
HANDLE descriptor_reopen(int fd);
/* Opens a path from a directory's descriptor or AT_FDCWD, with the flags of open(). NULL on
 * failure. With O_NOFOLLOW it opens a link itself. */
HANDLE handle_open(int at, const char *path, ACCESS_MASK rights, int flags, mode_t mode);
/* A path as the kernel takes it beside the handle of `at`. */
UNICODE_STRING kernel_path(struct arena *arena, int at, const char *path);
/* Ends what the completion ports know of a descriptor that is being closed. */
void ports_forget(int fd);

wchar_t *to_wide(struct arena *arena, const char *text);
char *from_wide(struct arena *arena, const wchar_t *text);
/* Absolute, with backslashes. */
wchar_t *wide_path(struct arena *arena, const char *path);

static inline int64_t ticks_of(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}
enum { NS_PER_TICK = 100 };

/* Starts a program with these handles as its standard streams, and no others. `job` is optional.
 * Returns its handle, or NULL. */
HANDLE program_start(struct strings command, struct strings variables, const char *directory,
                     const HANDLE streams[3], HANDLE job);

enum pipe_kind { PIPE_FROM_CHILD, PIPE_TO_CHILD, PIPE_TO_CHILD_WITHOUT_WAITING };
enum { PIPE_CAPACITY = 64 * 1024 };

/* Returns the descriptor of our end, or -1. */
int pipe_create(enum pipe_kind kind, HANDLE *childs_end);
/* Sleeps until one of two pipes from a child has bytes or has ended, or as process_await() does. A
 * negative descriptor is ignored. */
void pipes_await(int one, int other, const struct cancel_token *cancel, int milliseconds);
/* Without waiting. Returns -1 at the end. */
int64_t pipe_receive(int fd, void *bytes, size_t size);

/* From any thread. */
void self_post_request(enum self_request request);
/* Runs `start` for the service manager, with its output in the file. Returns its exit status. */
int service_run(int (*start)(void), const char *log_path);
