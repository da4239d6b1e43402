/* `gzip`: each file of a corpus is compressed into a file of its own. */
#pragma once

#include "workloads/workload.h"

enum gzip_codec { CODEC_ZLIB, CODEC_LIBDEFLATE };

struct gzip_settings {
    int64_t level;
    enum gzip_codec codec;
};

struct gzip_settings gzip_settings_of(const struct bench_case *bench);
