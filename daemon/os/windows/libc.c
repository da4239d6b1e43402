/* The errors, text and environment that the C library of Windows lacks, or has in a code page. */

#include "os/windows/system.h"

#include <libgen.h>
#include <math.h>

/* A code for which libuv has no name is kept above this, so that Windows can put it into words. */
enum { FIRST_OF_LIBUV = 3000, FIRST_OF_WINDOWS = 0x10000 };
enum { QUOTA_EXCEEDED = 1295 }; /* which MinGW has no name for */

int fail_with(DWORD code)
{
    int known = code == ERROR_LOCK_VIOLATION                                     ? UV_EAGAIN
                : code == QUOTA_EXCEEDED                                         ? UV_ENOSPC
                : code == ERROR_COMMITMENT_LIMIT                                 ? UV_ENOMEM
                : code == ERROR_DIRECTORY                                        ? UV_ENOTDIR
                : code == ERROR_BROKEN_PIPE || code == ERROR_NO_DATA             ? UV_EPIPE
                : code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION ? UV_UNKNOWN
                : code == ERROR_INVALID_FUNCTION                                 ? UV_UNKNOWN
                                                 : uv_translate_sys_error((int)code);
    errno = known == UV_UNKNOWN || !known ? FIRST_OF_WINDOWS + (int)LOWORD(code) : -known;
    return -1;
}

#undef strerror
char *posix_strerror(int number)
{
    static _Thread_local char words[512];
    if (number < FIRST_OF_LIBUV)
        return strerror(number);
    if (number < FIRST_OF_WINDOWS)
        return uv_strerror_r(-number, words, sizeof words);
    LOCAL_ARENA(arena);
    wchar_t message[160] = L"";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                   (DWORD)(number - FIRST_OF_WINDOWS), 0, message, COUNT_OF(message), NULL);
    snprintf(words, sizeof words, "%s (error %d)", string_trim(from_wide(&arena, message)),
             number - FIRST_OF_WINDOWS);
    return words;
}

wchar_t *to_wide(struct arena *arena, const char *text)
{
    size_t room = strlen(text) + 1;
    wchar_t *wide = ARENA_NEW(arena, wchar_t, room);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)room);
    return wide;
}

char *from_wide(struct arena *arena, const wchar_t *text)
{
    size_t room = 3 * wcslen(text) + 1;
    char *narrow = ARENA_NEW(arena, char, room);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)room, NULL, NULL);
    return narrow;
}

/* The value lasts until the thread's next call. */
char *posix_getenv(const char *name)
{
    static _Thread_local struct arena arena;
    arena_fini(&arena);
    const wchar_t *value = _wgetenv(to_wide(&arena, name));
    return value ? from_wide(&arena, value) : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    *rest = start ? strpbrk(start, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return start;
}

char *strcasestr(const char *text, const char *part)
{
    for (size_t length = strlen(part); _strnicmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

void *memmem(const void *bytes, size_t length, const void *part, size_t part_length)
{
    for (size_t at = 0; at + part_length <= length; at++)
        if (memcmp((const char *)bytes + at, part, part_length) == 0)
            return (char *)bytes + at;
    return NULL;
}

ssize_t getline(char **line, size_t *capacity, FILE *stream)
{
    struct text text = {0};
    for (char block[4096]; (!text.length || text.data[text.length - 1] != '\n') &&
                           fgets(block, sizeof block, stream);)
        text_add(&text, block);
    ssize_t length = text.length ? (ssize_t)text.length : -1;
    free(*line);
    *capacity = text.capacity;
    *line = text.data;
    return length;
}

char *dirname(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    path[larger(slash - path, (int64_t)path_root_length(path))] = '\0';
    return path;
}

/* benchd asks only about positive numbers. */
double lgamma_r(double x, int *sign)
{
    *sign = 1;
    return lgamma(x);
}

int getpid(void)
{
    return (int)GetCurrentProcessId();
}

int getpagesize(void)
{
    return 4096; /* on every processor that Windows runs on */
}

const char *strsignal(int number)
{
    return "unknown";
}

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

int chmod(const char *path, mode_t mode)
{
    return unsupported();
}

int fchmodat(int at, const char *path, mode_t mode, int flags)
{
    return unsupported();
}

char *realpath(const char *path, char *resolved)
{
    unsupported();
    return NULL;
}

int setenv(const char *name, const char *value, int overwrite)
{
    return unsupported();
}

int chdir(const char *path)
{
    return unsupported();
}

int execv(const char *program, char *const arguments[])
{
    return unsupported();
}
