/* Proves a gzip run's output, the same way for every runtime. */
#pragma once

#include "testfiles/dataset.h"

/* Decompresses N.gz in `output_fd` for each operation N and compares it with its source. Returns
 * the size of the output, or -1. */
int64_t gzip_check_outputs(const struct dataset *sources, int64_t passes, int output_fd,
                           const struct cancel_token *cancel, struct error *error);
