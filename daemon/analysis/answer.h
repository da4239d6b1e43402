/* What a result comes to, in a sentence. Every form of a reply and the dashboard begin with it. */
#pragma once

#include "analysis/findings.h"
#include "analysis/fleet.h"

const char *answer_of_ranking(struct arena *arena, struct runs runs, const struct ranking *ranking);
const char *answer_of_comparison(struct arena *arena, const struct comparison *comparison);
const char *answer_of_matrix(struct arena *arena, const struct matrix *matrix);
const char *answer_of_fleet(struct arena *arena, const struct fleet *fleet);
/* The view must have all else. */
const char *answer_of_job(struct arena *arena, const struct job_view *view);
