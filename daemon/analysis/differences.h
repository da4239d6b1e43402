/* What sets two runs apart, other than their results. */
#pragma once

#include "base/json.h"

/* Name to {"from", "to"} for each setting that differs between two cases. A setting that only one
 * has counts when it is not at its default, and is null on the other side. */
json_t *differences_in_settings(const json_t *base_case, const json_t *other_case);
/* The same for the conditions of two runs, less those that follow from a differing setting. */
json_t *differences_in_conditions(const json_t *base, const json_t *other);
/* Sets "differences", "condition_differences", "confounded" and "note" of a row. */
void differences_describe(json_t *row, const json_t *base, const json_t *other);
/* "kernel from 6.1 to 6.8, level from 6 to 9" */
void differences_add_text(struct text *out, const json_t *differences);
