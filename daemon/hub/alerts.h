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

/* Sends alerts to the webhooks, in order and at least once. Each has a thread of its own, so that
 * one which hangs delays no other. */

struct notifier;

/* There may be no `urls`. The strings are not copied. */
struct notifier *notifier_create(const struct lab *lab, struct strings urls, struct error *error);
/* From any thread. Both accept NULL. */
void notifier_wake(struct notifier *notifier);
void notifier_destroy(struct notifier *notifier);
