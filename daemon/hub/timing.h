/* When a schedule's turns come: {"cron", "timezone"} or {"interval"}. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* From those members of a request. NULL on failure. */
json_t *timing_parse(const json_t *request, struct error *error);
/* The first turn after `now_ms`. An interval keeps in step with `previous_ms`. */
int64_t timing_next(const json_t *timing, int64_t previous_ms, int64_t now_ms);
