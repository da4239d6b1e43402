/* Runs in Go's benchmark format, which benchstat reads: a line for each sample. */
#pragma once

#include "base/json.h"

/* Those that are not done are left out, with a comment. */
void go_format_write(struct text *out, const json_t *runs);
