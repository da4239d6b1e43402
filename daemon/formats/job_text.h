/* A job or a run as a report. */
#pragma once

#include "base/json.h"

void job_text(struct text *out, const json_t *job);
void job_markdown(struct text *out, const json_t *job);
void run_text(struct text *out, const json_t *run);
