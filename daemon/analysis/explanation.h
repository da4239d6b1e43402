/* What explains the gap in time between two runs, in figures and in sentences. It has no rule about
 * any setting. Costs add up, so an effect is a difference in time and not a ratio. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

/* Both set the explanation and the gap of findings that have an inquiry. */
void explanation_from_runs(struct arena *arena, struct findings *findings, struct runs runs);
/* For two runs of one case, where there is nothing to vary. `row` is their comparison, and
 * `stepped` has the steps of other series between them. */
void explanation_untested(struct arena *arena, struct findings *findings, const struct run *base,
                          const struct run *other, struct comparison_row *row,
                          struct changes stepped);
