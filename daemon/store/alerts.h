/* Alerts, the facts that they are made from, and how far each webhook has come. */
#pragma once

#include "model/alert.h"
#include "store/store.h"

extern const struct page_source alerts_source;

/* Gives the alert its id and time, and deletes all but the latest `kept`. */
void alerts_insert(struct db *db, const struct alert *alert, int64_t kept);

/* These four are about a job together with its children. The first gives NULL for no such job. */
struct alert_subject *alerts_find_subject(struct db *db, const char *job_id);
struct alert_failures alerts_find_failures(struct db *db, const char *job_id);
/* The change points of its series that were not taken before, largest first. */
struct alert_changes alerts_take_changes(struct db *db, const char *job_id);
/* Compares the parts that are done with the schedule's previous job. */
struct lapsed_cases alerts_find_lapsed_cases(struct db *db, const char *job_id);

/* Makes these the webhooks. A new one starts with the next alert. */
void alerts_set_webhooks(struct db *db, struct strings digests);
/* The oldest that the webhook has yet to get, or NULL. `seq` is for alerts_mark_sent(). */
struct alert *alerts_next_for(struct db *db, const char *digest, int64_t *seq);
void alerts_mark_sent(struct db *db, const char *digest, int64_t seq);
/* The webhooks that have got the alert `seq` will not get those that follow it now. */
void alerts_skip_after(struct db *db, int64_t seq);
