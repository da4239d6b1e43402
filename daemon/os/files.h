/* File system chores. Those that return int give 0, or -1 with errno set. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "os/cancel.h"

#include <stdint.h>

/* The whole of a small file (1 MiB at most), or NULL. Takes the path as a format. */
char *files_dup_content(const char *path_format, ...) PRINTF_LIKE(1, 2);
/* The number after `name` at the start of a line, as /proc writes them; -1 when absent. */
int64_t files_parse_field(const char *content, const char *name);
/* The same, straight from a file. */
int64_t files_read_field(const char *path, const char *name);

/* Calls `take` with each trimmed line of a hand-written file, but for blank ones and # comments.
 * Reports through `error`, with the path and the line's number. */
int files_each_line(const char *path,
                    int (*take)(void *context, char *line, int number, struct error *error),
                    void *context, struct error *error);

int files_write_all(int fd, const void *bytes, size_t length);
/* Readers see the old content or the new, even after a power cut. */
int files_replace(const char *path, const char *content);
/* The same, for a file that only its owner may read. */
int files_replace_private(const char *path, const char *content);
int files_make_directories(const char *path);
int files_sync_directory(int parent_fd, const char *name);
/* Neither follows a symbolic link. */
int files_empty_directory(int parent_fd, const char *name);
int files_remove_tree(int parent_fd, const char *name);
/* Calls `visit` for each entry but the dots, until one returns non-zero, and returns that. */
int files_each_entry(int parent_fd, const char *name,
                     int (*visit)(int directory_fd, const char *entry, void *context),
                     void *context);
/* flock() that gives up, with ECANCELED, when `cancel` is due. */
int files_lock(int fd, int operation, const struct cancel_token *cancel);
/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void files_close(int *fd);
/* Lifts the soft limit on descriptors to the hard one, and returns it. */
int64_t files_raise_descriptor_limit(void);
