/* Runs in Go's benchmark format, which benchstat reads: a line for each sample. */
#pragma once

#include "model/run.h"

/* Those that are not done are left out, with a comment. */
void go_format_write(struct text *out, struct runs runs);
