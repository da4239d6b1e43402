/* What a plan asks of a machine, worked out without touching one. */
#pragma once

#include "base/json.h"

/* {"case_count", "cases": [{"name", "label", "case", "unsupported", "memory_bytes"}], "notes",
 * "memory_bytes": of the largest case, "disk_bytes": of all test files}. Memory is null for a
 * `flow` and for a user's corpus. */
json_t *needs_of(const json_t *plan);
