/* What a plan would take on one machine, worked out from its settings and from earlier runs. */
#pragma once

#include "base/json.h"

/* The reply to a dry run. `medians` are times by series key. */
json_t *needs_of(const json_t *plan, const json_t *medians);
