/* Jobs as clients see them. */
#pragma once

#include "base/random.h"

#include "store/page.h"

struct job; /* BRIDGE: include model/job.h */
struct job_parts;

extern const struct page_source_typed jobs_source_typed;

/* Without such a job the transaction fails, and the result is NULL. */
struct job *jobs_find_typed(struct db *db, const char *id);
struct job_parts jobs_parts(struct db *db, const char *parent_id);

/* BRIDGE: the rest of this file, except jobs_index_meta(). */
extern const struct page_source jobs_source;

/* Queues a plan that submission_route() has placed, or stores one without cases as done. The plan
 * may name its "schedule". A repeated idempotency key (optional) gives the first job's id and
 * stores nothing. */
struct id jobs_insert(struct db *db, const json_t *spec, const json_t *plan,
                      const char *idempotency_key);
/* Without its runs. */
json_t *jobs_find(struct db *db, const char *id);
bool job_is_finished(const json_t *job);
/* {"state", "error", "samples"} of a job that ends with these. */
json_t *job_outcome_of(const json_t *runs);
/* Lets lists find a new job by its meta. */
void jobs_index_meta(struct db *db, const char *id);
/* [{"id", "machine", "state", "error", "progress", "claims"}] */
json_t *jobs_children(struct db *db, const char *id);
/* {"items": the first few by priority and age, "count": of all}. Children are left out. */
json_t *jobs_next_in_queue(struct db *db);
