/* A failure that a person will read: its kind, the field at fault, the cause and the remedy. */
#pragma once

#include "base/alloc.h"

#include <errno.h>
#include <stdint.h>

enum error_kind {
    ERROR_NONE,
    ERROR_MALFORMED, /* the request cannot be parsed */
    ERROR_INVALID,   /* it parses, but asks for something impossible */
    ERROR_UNAUTHENTICATED,
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_METHOD,
    ERROR_CONFLICT,
    ERROR_TOO_LARGE,
    ERROR_BUSY,
    ERROR_NO_SPACE,
    ERROR_SYSTEM,
};

struct error {
    enum error_kind kind;
    char field[128];
    char detail[1024];
};

/* All three return -1, so that `return error_set(...)` reports and fails in one step. */
int error_set(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
int error_at(struct error *error, enum error_kind kind, const char *field, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Appends the text of errno. */
int error_from_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* A system call's result as libuv and io_uring give it. */
static inline int64_t or_errno(int64_t result)
{
    return result < 0 ? -errno : result;
}
