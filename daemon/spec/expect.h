/* From a spec's `expect` to claims about particular cases. */
#pragma once

#include "base/error.h"
#include "model/findings.h"
#include "spec/settings.h"

/* The members of an entry of `expect`. Ends with an empty entry. */
extern const struct setting expect_members[];

/* Makes one claim for each entry and each combination of swept settings. `preset_cases` are the
 * unaltered cases of the preset that `expect` came from, or NULL. */
int expect_plan(struct arena *arena, struct value expect, struct planned_cases cases,
                const struct planned_cases *preset_cases, struct claims *claims,
                struct error *error);
