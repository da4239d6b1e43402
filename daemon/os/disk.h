/* What lies under a directory: its mount, file system and device. Linux only. */
#pragma once

#include "base/json.h"

json_t *disk_describe(const char *directory);
/* Whether the data is served from elsewhere, where it may be cached out of our sight. */
bool disk_is_remote(const json_t *description);
bool disk_is_memory(const json_t *description);
/* What direct I/O on this file needs of addresses, offsets and lengths. */
int64_t disk_direct_alignment(int fd);
