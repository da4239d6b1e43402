/* The `gzip` workload: each file to a .gz of its own, named by its operation's number. The daemon
 * decompresses and compares the output, so nothing here checks it. */
#pragma once

#include "worker/gzip/codec.h"
#include "worker/work.h"

#include <fcntl.h>
#include <limits.h>

#define PACKING_SOURCE_FLAGS (O_RDONLY | O_NOFOLLOW)
#define PACKING_OUTPUT_FLAGS (O_WRONLY | O_CREAT | O_EXCL)
#define PACKING_OUTPUT_MODE 0600

extern const struct workload gzip_workload;

struct output_path {
    char text[96];
};

struct output_path packing_output_path(const struct work *work, int64_t operation);
struct codec *packing_codec(const struct work *work, const struct lane *lane);
struct buffer packing_allocate(int64_t size);
/* Takes a call's result (a count or descriptor, or a negative errno) and fails on an error. */
int64_t packing_check(int64_t result, const char *call, const char *path);
_Noreturn void packing_fail_short(const struct file *file);

/* The blocking forms. */
void packing_read(const struct file *file, int64_t offset, int64_t length, char *into);
int packing_create(const struct work *work, int64_t operation);
void packing_write(int fd, const char *data, int64_t length);
void packing_close(int fd);
void packing_whole_file(struct work *work, struct lane *lane, int64_t operation);
