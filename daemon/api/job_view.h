/* A job as clients see it: the stored one, with what is only known at this moment. */
#pragma once

#include "hub/lab.h"

/* With its runs once it has ended. NULL on failure. */
json_t *job_view_dup(const struct lab *lab, const char *id, struct error *error);
/* Brings the progress of listed jobs up to date. */
int job_view_add_progress(const struct lab *lab, const json_t *jobs, struct error *error);
