/* Judges a job's claims by the intervals of its runs. */
#pragma once

#include <jansson.h>

/* A copy of the planned `claims`, with "ratio", "ratio_ci" and "verdict" filled in. */
json_t *claims_judge(const json_t *claims, const json_t *runs);
