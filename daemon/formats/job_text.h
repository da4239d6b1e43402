/* A job or a run as a report for a terminal. */
#pragma once

#include "base/json.h"

void job_text(struct text *out, const json_t *job);
void run_text(struct text *out, const json_t *run);
