#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static PRINTF_LIKE(4, 0) void fill(struct error *error, enum error_kind kind, const char *field,
                                   const char *format, va_list arguments)
{
    /* Built aside, because the arguments may point into the error that is being reworded. */
    struct error next = {.kind = kind};
    snprintf(next.field, sizeof next.field, "%s", field);
    vsnprintf(next.detail, sizeof next.detail, format, arguments);
    *error = next;
}

int error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, kind, "", format, arguments);
    va_end(arguments);
    return -1;
}

int error_at(struct error *error, enum error_kind kind, const char *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, kind, field, format, arguments);
    va_end(arguments);
    return -1;
}

int error_from_errno(struct error *error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    fill(error, ERROR_SYSTEM, "", format, arguments);
    va_end(arguments);
    return error_set(error, cause == ENOSPC || cause == EDQUOT ? ERROR_NO_SPACE : ERROR_SYSTEM,
                     "%s: %s", error->detail, strerror(cause));
}
