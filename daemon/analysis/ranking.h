/* A job's runs against the fastest of those that did the same work. */
#pragma once

#include "base/json.h"

/* A list of {"work", "rows"}, in case order. Rows run from the fastest to the slowest, then the
 * runs that are not done. Each has "run_id", "position" (in `runs`) and "rank", which cases that
 * cannot be told apart share; all but the first also have the members of a comparison's row. */
json_t *ranking_of(const json_t *runs);
