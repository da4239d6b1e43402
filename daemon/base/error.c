#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

int error_name_field(struct error *error, const char *field)
{
    snprintf(error->field, sizeof error->field, "%s", field);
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

void log_write(enum log_priority priority, const char *format, ...)
{
    LOCAL_ARENA(arena);
    LOCAL_TEXT(message);
    TEXT_ADD_FORMATTED(&message, format);
    /* The variable is inherited by programs whose output goes elsewhere, so it is compared. */
    struct stat status = {0};
    fstat(STDERR_FILENO, &status);
    const char *stream =
        arena_printf(&arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    bool to_journal = string_is(getenv("JOURNAL_STREAM"), stream);
    const char *prefix = to_journal ? arena_printf(&arena, "<%d>", priority) : "benchd: ";
    fprintf(stderr, "%s%s\n", prefix, arena_printable(&arena, text_get(&message)));
}
