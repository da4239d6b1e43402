/* The `read` and `write` workloads: what their settings mean for every transfer, and what happens
 * off the clock. */
#pragma once

#include "worker/buffer.h"
#include "worker/work.h"

extern const struct workload disk_workload;

/* Both directions share their strategies. */
#define DISK_STRATEGY(name, ...)                                                                   \
    const struct strategy read_##name = {.workload = &disk_workload, __VA_ARGS__};                 \
    const struct strategy write_##name = {.workload = &disk_workload, __VA_ARGS__}

struct io_options {
    bool writes;
    bool random;
    bool reuse;
    bool concat;
    bool decode;
    bool timed; /* each chunk's latency is recorded */
    bool syncs_chunks;
    bool syncs_files;
    int open_flags;
    struct buffer_style style;
    char *pattern;       /* of a chunk, to copy into the new buffers of a write */
    struct buffer *held; /* one per operation; NULL when buffers are not kept */
};

static inline const struct io_options *io_options_of(const struct work *work)
{
    return work->workload_state;
}
