/* What `async` and `stream` share: a file is opened at both ends and closed through libuv's pool,
 * and in between the strategy reads, compresses and writes, one round trip per call. */
#pragma once

#include "worker/loop.h"
#include "workloads/gzip/compress.h"

struct pooled_pack;
typedef void pack_step(struct pooled_pack *pack);

struct pooled_pack {
    struct work *work;
    struct lane *lane;
    const struct file *file;
    int64_t operation;
    int source_fd;
    int output_fd;
    struct buffer input;
    struct buffer output;
    int64_t read_so_far;
    int64_t input_length; /* of the last pack_read(); short only at the end of the file */
    int64_t output_length;
    bool more_output; /* for a stream: the compressor has not caught up */

    uv_fs_t request;
    uv_work_t computation;
    int64_t wanted;
    int64_t written;
    pack_step *compute;
    pack_step *then;
};

/* `on_open` takes over each file, allocates the buffers, and ends with pack_close(). */
void pack_start(struct work *work, pack_step *on_open);
void pack_iterate(struct work *work);
void pack_read(struct pooled_pack *pack, int64_t length, pack_step *then);
/* Runs `compute` on the pool. */
void pack_compute(struct pooled_pack *pack, pack_step *compute, pack_step *then);
void pack_write(struct pooled_pack *pack, pack_step *then);
void pack_close(struct pooled_pack *pack);
