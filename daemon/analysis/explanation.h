/* What explains the gap in time between two runs, in figures and in sentences. It has no rule about
 * any setting. Costs add up, so an effect is a difference in time and not a ratio. */
#pragma once

#include "base/error.h"
#include "model/change.h"
#include "model/job.h"
#include "model/machine.h"

/* Plans the job that explains the gap. Its cases are the two ends and every single step from each.
 * With up to four differing settings it has every mix, so that a joint step is measured too.
 * Gives the inquiry, or NULL. Sets `spec` to that of the job, with the job settings in `options`.
 * When no setting differs there is nothing to run, and the spec has no cases. */
struct inquiry *inquiry_design(struct arena *arena, const struct run *base, const struct run *other,
                               struct map options, const struct offers *names, struct map *spec,
                               struct error *error);
/* The mask of the other run, in which all bits are set. */
uint32_t inquiry_full_mask(const struct inquiry *inquiry);
/* The position of a mix among the job's cases, or NONE when the job does not have it. */
int64_t inquiry_position(const struct inquiry *inquiry, uint32_t mask);
/* The differing settings that a mask covers. */
struct differences inquiry_settings(struct arena *arena, const struct inquiry *inquiry,
                                    uint32_t mask);

/* Both set the explanation and the gap of findings that have an inquiry. */
void explanation_from_runs(struct arena *arena, struct findings *findings, struct runs runs);
/* For two runs of one case, where there is nothing to vary. `row` is their comparison, and
 * `stepped` has the steps of other series between them. */
void explanation_untested(struct arena *arena, struct findings *findings, const struct run *base,
                          const struct run *other, struct comparison_row *row,
                          struct changes stepped);
/* An explanation is about time, so timed work is first turned into the time that a GiB of it took,
 * with its counters for a GiB too. Any other run is given back as it is. */
const struct run *run_as_fixed_work(struct arena *arena, const struct run *run);
