#pragma once

#include "base/error.h"

#include <stdbool.h>

/* Refuses the damage that SQLite would not report: it takes a stump of a database for a new one,
 * and a log with a spoilt header for an empty one, and then overwrites the log. */
int inspection_check_files(const char *path, struct error *error);
bool inspection_has_log(const char *path);
