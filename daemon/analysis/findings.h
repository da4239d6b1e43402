/* What a job's runs say about the questions that it was asked. */
#pragma once

#include "model/findings.h"
#include "model/run.h"

/* Judges the claims in place. For a job with an inquiry, it also sets the explanation and the gap.
 * The runs are in the order of the job's cases. */
void findings_judge(struct arena *arena, struct findings *findings, struct runs runs);
