/* A job as clients see it: the stored one, with its runs and what is only known at this moment. */
#pragma once

#include "analysis/findings.h"
#include "hub/lab.h"

/* NULL on failure. */
struct job_view *job_view_read(struct arena *arena, const struct lab *lab, const char *id,
                               struct error *error);
