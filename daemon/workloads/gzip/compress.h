/* The `gzip` workload: each file to a .gz of its own, named by its operation's number. The daemon
 * decompresses and compares the output, so nothing here checks it. */
#pragma once

#include "worker/work.h"
#include "workloads/gzip/codec.h"

#include <fcntl.h>
#include <limits.h>

#define COMPRESS_SOURCE_FLAGS (O_RDONLY | O_NOFOLLOW)
#define COMPRESS_OUTPUT_FLAGS (O_WRONLY | O_CREAT | O_EXCL)
#define COMPRESS_OUTPUT_MODE 0600

extern const struct workload gzip_workload;

struct output_path {
    char text[96];
};

struct output_path compress_output_path(const struct work *work, int64_t operation);
struct codec *compress_codec(const struct work *work, const struct lane *lane);
struct buffer compress_allocate(int64_t size);
/* Takes a call's result (a count or descriptor, or a negative errno) and fails on an error. */
int64_t compress_check(int64_t result, const char *call, const char *path);
_Noreturn void compress_fail_short(const struct file *file);

/* The blocking forms. */
void compress_read(const struct file *file, int64_t offset, int64_t length, char *into);
int compress_create(const struct work *work, int64_t operation);
void compress_write(int fd, const char *data, int64_t length);
void compress_close(int fd);
void compress_whole_file(struct work *work, struct lane *lane, int64_t operation);
