/* The experiment that explains the gap between two runs.
 *
 * Each of its cases is a mix of the two, written as a mask: bit N says that the Nth differing
 * setting has the other's value. It has both ends and every single step from each. With up to four
 * settings it has every mix, so that a joint step is measured too. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Returns NULL, or {"spec": for the job, "inquiry": {"base", "other": run ids, "ratio" of their
 * times, "settings" and "conditions": as differences.h gives them, "mixes": mask to position among
 * the job's cases}}. `options` are job settings. With no differing setting the spec is null. */
json_t *inquiry_design(const json_t *base, const json_t *other, const json_t *options,
                       const json_t *names, struct error *error);
json_t *inquiry_title(const json_t *base, const json_t *other);
/* The run of a mix, or NULL when the job has none. */
const json_t *inquiry_run(const json_t *inquiry, const json_t *runs, uint32_t mask);
/* The part of "settings" that a mask covers. */
json_t *inquiry_settings(const json_t *inquiry, uint32_t mask);
