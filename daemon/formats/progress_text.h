/* BRIDGE: the whole file. */
#pragma once

#include "base/json.h"

void progress_text(struct text *out, const json_t *progress);
void job_text(struct text *out, const json_t *job);
void job_markdown(struct text *out, const json_t *job);
void run_text(struct text *out, const json_t *run);
