/* For the other handlers that make jobs. */
#pragma once

#include "api/call.h"
#include "hub/submission.h"

/* Routes and stores a planned job, and answers with it. */
int api_accept_job_typed(struct call *call, struct submission *submission);
/* Answers with what a planned job needs. For NULL it answers with the call's error. */
int api_reply_dry_run_typed(struct call *call, struct submission *submission);
