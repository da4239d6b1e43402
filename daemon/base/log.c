#include "base/log.h"

#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

/* The variable is inherited by programs whose output goes elsewhere, so it is compared. */
static bool writes_to_journal(void)
{
    struct stat status;
    char identity[48];
    if (fstat(STDERR_FILENO, &status))
        return false;
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino);
    return string_is(getenv("JOURNAL_STREAM"), identity);
}

static void write_line(int priority, const char *message)
{
    LOCAL_TEXT(line);
    text_add_printable(&line, message);
    if (writes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, text_get(&line));
    else
        fprintf(stderr, "benchd: %s\n", text_get(&line));
}

static PRINTF_LIKE(2, 0) void format_line(int priority, const char *format, va_list arguments)
{
    LOCAL_TEXT(message);
    text_addv(&message, format, arguments);
    write_line(priority, text_get(&message));
}

void log_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line(LOG_INFO, format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line(LOG_WARNING, format, arguments);
    va_end(arguments);
}

void log_error(const char *message)
{
    write_line(LOG_ERR, message);
}
