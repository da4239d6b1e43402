/* A job as clients see it: the stored one, with its runs and what is only known at this moment. */
#pragma once

#include "analysis/findings.h"
#include "hub/lab.h"

/* NULL on failure. */
struct job_view *job_view_read(struct arena *arena, const struct lab *lab, const char *id,
                               struct error *error);

/* BRIDGE */
json_t *job_view_dup(const struct lab *lab, const char *id, struct error *error);
int job_view_add_progress(const struct lab *lab, const json_t *jobs, struct error *error);
