/* What `async` and `stream` share: files opened, moved, synced and closed through libuv's pool, one
 * round trip per call, with a new file started whenever one ends. */
#pragma once

#include "worker/loop.h"
#include "workloads/disk/transfer.h"

struct pooled_file;
typedef void pooled_step(struct pooled_file *file);

struct pooled_file {
    uv_fs_t request;
    struct transfer transfer;
    struct chunk chunk;
    struct lane *lane;
    pooled_step *then;
};

/* `on_open` takes over each file once it is open, and ends with pooled_close(). */
void pooled_start(struct work *work, pooled_step *on_open);
void pooled_iterate(struct work *work);
/* Reads or writes the chunk at `position`, as file->chunk. */
void pooled_move(struct pooled_file *file, int64_t position, pooled_step *then);
/* Makes the read at the end of the file that returns nothing. */
void pooled_read_end(struct pooled_file *file, pooled_step *then);
void pooled_close(struct pooled_file *file);
