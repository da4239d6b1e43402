#include "base/log.h"

#include "base/text.h"

#include <stdio.h>

void log_line(const char *format, ...)
{
    struct text raw = {0};
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&raw, format, arguments);
    va_end(arguments);
    text_add_printable(&line, text_get(&raw));
    fprintf(stderr, "benchd: %s\n", text_get(&line));
    text_fini(&line);
    text_fini(&raw);
}
