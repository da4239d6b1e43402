/* Runs and their samples as flat rows. */
#pragma once

#include "base/json.h"

void run_rows_csv(struct text *out, const json_t *runs, bool with_heading);
/* One object for each sample, with the figures that were taken with it. */
json_t *sample_rows_of(const json_t *run, size_t first, size_t most);
void sample_rows_csv(struct text *out, const json_t *rows, bool with_heading);
