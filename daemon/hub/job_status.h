/* The part of a job that is only known at this moment: how far it has come, or what it waits for.
 */
#pragma once

#include "hub/lab.h"
#include "model/job.h"

/* Notes the progress of a running job, and tells those who follow it or its parent. */
void job_status_report(const struct lab *lab, const char *job_id, const char *parent_id,
                       struct progress progress);
/* Brings the progress of a stored job up to date, and sets its `parts`. A parent also gets the
 * claims of its children. */
void job_status_fill(const struct lab *lab, struct db *db, struct job *job);
/* The same for those jobs of a list that have not ended. Only parents get `parts`. */
void job_status_fill_list(const struct lab *lab, struct db *db, struct jobs jobs);
