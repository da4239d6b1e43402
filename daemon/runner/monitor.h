/* Starts tasks and waits for them, but never for a hung mount. */
#pragma once

#include "runner/runner.h"

/* Sets the result's bisection, and its runs for each case, in order, whatever happens. On a cancel,
 * the unfinished ones are `cancelled` and keep their samples. It returns within seconds of a cancel
 * or of the job's deadline, and the runs then name a mount that hangs. */
void monitor_run_job(struct arena *arena, const struct slots_options *options,
                     const struct assignment *job, struct cancel_token *cancel,
                     struct job_result *outcome);

/* Fails when none of the cases could run here, even on an idle machine. It leaves that to the job
 * when a mount hangs, or when walking a corpus could disturb a sample, and `unchecked` says so. */
int monitor_check_plan(struct arena *arena, const struct host *host, const struct plan *plan,
                       const char **unchecked, struct error *error);

/* Checks that every target is usable, and removes what a crash left there. One that hangs only gets
 * a warning. */
int monitor_sweep_targets(const struct host *host, struct error *error);
