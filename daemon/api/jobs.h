/* For the other handlers that make jobs. */
#pragma once

#include "analysis/findings.h"
#include "api/call.h"
#include "hub/submission.h"

extern const struct record_type queue_reply_type;

/* Answers with the job in the call's format. */
int api_reply_job(struct call *call, const struct job_view *view);
/* Routes and stores a planned job, and answers with it. */
int api_accept_job(struct call *call, struct submission *submission);
/* Answers with what a planned job needs. For NULL it answers with the call's error. */
int api_reply_dry_run(struct call *call, struct submission *submission);
