/* What the files of this folder share. */
#pragma once

#include "os/os.h"

#define HUGE_PAGES_MODE_FILE "/sys/kernel/mm/transparent_hugepage/enabled"

/* The number after `name` at the start of a line, as /proc writes them; -1 when absent. */
int64_t proc_parse_field(const char *content, const char *name);
/* The same, straight from a file. */
int64_t proc_read_field(const char *path, const char *name);
