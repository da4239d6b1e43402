/* A job's progress on one line of a terminal. */
#pragma once

#include "base/json.h"

void progress_text(struct text *out, const json_t *progress);
