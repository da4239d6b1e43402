#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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
