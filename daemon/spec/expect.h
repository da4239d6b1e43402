/* From a spec's `expect` to claims about particular cases. */
#pragma once

#include "base/error.h"
#include "spec/settings.h"

/* The members of an entry of `expect`. Ends with an empty entry. */
extern const struct setting expect_members[];

/* One claim, not yet judged, per entry and combination of swept settings; NULL on failure.
 * `original_cases` are those of the unaltered preset that `expect` came from, or NULL. A claim
 * names its runs by position, in "case_runs" and "base_run". */
json_t *expect_plan(const json_t *expect, const json_t *cases, const json_t *original_cases,
                    struct error *error);
