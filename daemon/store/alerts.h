/* Things that someone should hear of. Each is stored with the change that caused it, and sent
 * afterwards, so that a restart loses none. */
#pragma once

#include "store/page.h"

extern const struct page_source alerts_source;

/* Takes `facts`. */
void alerts_raise(struct db *db, const char *kind, json_t *facts);
/* Raises what follows from the end of a job, together with its children. */
void alerts_review_job(struct db *db, const char *job_id);
/* Of that, only its new change points. */
void alerts_review_changes(struct db *db, const char *job_id);
/* Counts those as told, without an alert. */
void alerts_pass_over_changes(struct db *db, const char *job_id);

/* Makes these the webhooks. A new one starts with the next alert. */
void alerts_set_webhooks(struct db *db, const json_t *digests);
/* The oldest that the webhook has yet to get, with its "position" and "age_ms"; or NULL. */
json_t *alerts_next_for(struct db *db, const char *digest);
void alerts_mark_sent(struct db *db, const char *digest, const json_t *alert);
