/* Failures as a person reads them, in a reply or in the log. */
#pragma once

#include "base/list.h"

#include <errno.h>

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

/* Its kind, the field at fault, and a sentence with the cause and the remedy. */
struct error {
    enum error_kind kind;
    char field[128];
    char detail[1024];
};

/* All three return -1, so that `return error_set(...)` reports and fails in one step. */
int error_at(struct error *error, enum error_kind kind, const char *field, const char *format, ...)
    PRINTF_LIKE(4, 5);
#define error_set(error, kind, ...) error_at(error, kind, "", __VA_ARGS__)
/* Changes the field of an error that is set already. Returns -1. */
int error_name_field(struct error *error, const char *field);
/* Appends the text of errno. */
int error_from_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* A system call's result as libuv and io_uring give it. */
static inline int64_t or_errno(int64_t result)
{
    return result < 0 ? -errno : result;
}

/* The known word that `word` is probably a misspelling of, or NULL. */
const char *suggest_nearest(const char *word, struct strings known);

/* Fills `error` with `"WORD" is not WHAT`, the nearest known word, and the list. Returns -1. */
int suggest_error(struct error *error, enum error_kind kind, const char *field, const char *word,
                  const char *what, struct strings known);

/* The numbers are those of syslog. */
enum log_priority { PRIORITY_ERROR = 3, PRIORITY_WARNING = 4, PRIORITY_INFO = 6 };

/* Writes one line on standard error. Whatever collects the lines adds the time, and journald also
 * gets their priority. A warning says that benchd goes on after a failure, an error why it ends. */
void log_write(enum log_priority priority, const char *format, ...) PRINTF_LIKE(2, 3);
#define log_line(...) log_write(PRIORITY_INFO, __VA_ARGS__)
#define log_warning(...) log_write(PRIORITY_WARNING, __VA_ARGS__)
#define log_error(message) log_write(PRIORITY_ERROR, "%s", message)
