/* What holds between the settings of one case. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The case for a combination of values, with the short forms spelled out so that equal work has
 * equal settings. NULL when the spec is at fault. */
json_t *rules_complete(const json_t *combination, json_t *notes, struct error *error);
/* Why no machine can honour the case, as text; or NULL. */
json_t *rules_conflict(const json_t *settings);

/* Of one pass over a case's files. Sums stop at INT64_MAX. */
struct file_totals {
    int64_t count;
    int64_t bytes;
    int64_t largest;
};

struct file_totals rules_file_totals(const json_t *settings);
