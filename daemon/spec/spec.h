/* From a submitted spec to the plan of a job. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* `names` maps each setting that takes a configured name to the list of them. Returns NULL, or
 *
 *   {"settings": job settings with their defaults,
 *    "cases": [{"case", "label", "name", "title", "work", "series_key", "unsupported"}],
 *    "notes": [text],
 *    "claims": as expect_plan() gives them}
 *
 * where "unsupported" is there only for a case that no machine could run, and says why. */
json_t *spec_plan(const json_t *spec, const json_t *names, struct error *error);
/* Just the "settings" of that. */
json_t *spec_job_settings(const json_t *spec, struct error *error);
