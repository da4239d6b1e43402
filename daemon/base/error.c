#include "base/error.h"

#include <stdio.h>
#include <string.h>

int error_at(struct error *error, enum error_kind kind, const char *field, const char *format, ...)
{
    /* Built aside, because the arguments may point into the error that is being reworded. */
    struct error next = {.kind = kind};
    snprintf(next.field, sizeof next.field, "%s", field);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.detail, sizeof next.detail, format, arguments);
    va_end(arguments);
    *error = next;
    return -1;
}

int error_from_errno(struct error *error, const char *format, ...)
{
    int cause = errno;
    LOCAL_TEXT(action);
    TEXT_ADD_FORMATTED(&action, format);
    return error_set(error, cause == ENOSPC || cause == EDQUOT ? ERROR_NO_SPACE : ERROR_SYSTEM,
                     "%s: %s", text_get(&action), strerror(cause));
}
