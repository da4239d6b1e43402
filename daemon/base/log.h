/* One line per event on standard error. Whatever collects the lines adds the time. */
#pragma once

#include "base/alloc.h"

void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
