/* `gzip`: each file of a corpus is compressed into a file of its own. */
#pragma once

#include "workloads/workload.h"

enum gzip_codec { CODEC_ZLIB, CODEC_LIBDEFLATE };

struct gzip_settings {
    int64_t level;
    enum gzip_codec codec;
};

struct gzip_settings gzip_settings_of(const struct bench_case *bench);
/* Decompresses N.gz for each operation N, and compares it with its source. The daemon does this
 * itself, so that the proof is the same for every runtime. */
int64_t gzip_check_output(const struct output *output, struct error *error);
