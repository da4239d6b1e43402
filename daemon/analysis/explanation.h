/* What an inquiry found, in figures and in sentences. It has no rule about any setting. */
#pragma once

#include "base/json.h"

/* Both return {"explanation": entries, largest effect first, "gap": the two ends compared}. */
json_t *explanation_from_runs(const json_t *inquiry, const json_t *runs);
/* For two runs of one case, where there is nothing to vary. `stepped` lists other series' changes,
 * and `gap` is the row of their comparison. */
json_t *explanation_untested(const json_t *inquiry, const json_t *base, const json_t *other,
                             json_t *stepped, json_t *gap);
