/* A job or a run as a report. */
#pragma once

#include "model/plan.h"

/* These take a struct job_view and a struct run. They have the form that replies need. */
void job_text(struct text *out, const void *job_view);
void job_markdown(struct text *out, const void *job_view);
void run_text(struct text *out, const void *record);
/* For one line of a terminal. */
void progress_text(struct text *out, const struct progress *progress);
