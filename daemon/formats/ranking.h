/* A job's runs in the order in which they are shown. Only runs that did the same work compete. */
#pragma once

#include "base/json.h"

/* A list of lists of runs: the groups in case order, each with its done runs first, fastest first.
 */
json_t *ranking_groups(const json_t *runs);
double ranking_median(const json_t *run);
