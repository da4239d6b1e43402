/* Decides what is worth an alert. Each alert is stored in the transaction that caused it and sent
 * afterwards, so that a restart loses none. */
#pragma once

#include "hub/lab.h"
#include "model/series.h"

/* Gives the alert its id and time, and returns the id. */
const char *alerts_raise(struct db *db, struct alert alert);
/* Raises the alerts that follow from the end of a job that has no parent. Call it once the runs of
 * the job and of its children are stored, and their series are up to date. */
void alerts_review_job(struct db *db, const char *job_id);
