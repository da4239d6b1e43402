/* BRIDGE: the whole file. */
#pragma once

#include "base/json.h"

json_t *claims_judge(const json_t *claims, const json_t *runs);
json_t *explanation_from_runs(const json_t *inquiry, const json_t *runs);
