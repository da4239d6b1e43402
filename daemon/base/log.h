/* One line per event on standard error. Whatever collects the lines adds the time, and journald
 * also gets their priority. */
#pragma once

#include "base/alloc.h"

void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* Something failed, and benchd goes on. */
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* Why benchd ends. */
void log_error(const char *message);
