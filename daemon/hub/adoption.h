/* The hub says what each run is and when it began. A machine only says what it measured. */
#pragma once

#include "base/error.h"
#include "model/job.h"

/* Checks a machine's result against the plan, and gives its runs their cases and their names. It
 * also sets the plan's bisection. `series_keys` gets one for each run. */
int adoption_adopt(struct arena *arena, struct job_result *result, struct plan *plan,
                   const char *platform, int64_t assigned_at, struct strings *series_keys,
                   struct error *error);
