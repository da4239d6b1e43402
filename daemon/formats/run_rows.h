/* Runs and their samples as flat rows. */
#pragma once

#include "model/run.h"

void run_rows_csv(struct text *out, struct runs runs, bool with_heading);

/* A line of JSON has these fields, and then the figures that were taken with the sample. */
extern const struct record_type sample_row_type;

void sample_rows_csv(struct text *out, struct runs runs, bool with_heading);
void sample_rows_json(struct text *out, struct runs runs);
