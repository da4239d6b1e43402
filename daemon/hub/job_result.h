/* What the holder of a job gives to the hub, be it the hub's own pool or an agent. */
#pragma once

#include "hub/lab.h"

/* Takes `progress`. `claim` has the job's "id" and "parent". */
void job_result_progress(const struct lab *lab, const json_t *claim, json_t *progress);
/* `result` is as the pool makes it, or has a "failure" in place of its runs. A repeat of a stored
 * one succeeds and changes nothing; one from an attempt that no longer counts fails with
 * ERROR_CONFLICT. */
int job_result_result(const struct lab *lab, const char *machine_id, const json_t *result,
                      struct error *error);
