/* Jobs, and the schedules that make them. A job's state is changed through store/queue.h. */
#pragma once

#include "model/job.h"
#include "model/machine.h"
#include "model/schedule.h"
#include "store/store.h"

extern const struct page_source jobs_source;

/* Without such a job the transaction fails, and the result is NULL. */
struct job *jobs_find(struct db *db, const char *id);
/* Only the id and the spec, or NULL. */
struct job *jobs_find_by_key(struct db *db, const char *idempotency_key);
struct job_parts jobs_parts(struct db *db, const char *parent_id);
/* The first queued jobs by priority and age, and how many there are. Children are left out. */
struct jobs jobs_next_in_queue(struct db *db, int64_t limit, int64_t *count);

/* A parent has no route. The key is optional. */
void jobs_insert(struct db *db, const struct job *job, struct planned_cases cases,
                 const struct route *route, const char *idempotency_key);
/* Lets lists find a new job by its meta. */
void jobs_index_meta(struct db *db, const char *id);
/* The cases and the findings. It is empty when there is no such job. */
struct plan jobs_read_plan(struct db *db, const char *id);
void jobs_save_findings(struct db *db, const char *id, const struct findings *findings);

extern const struct page_source schedules_source;

/* Without such a schedule the transaction fails, and the result is NULL. */
struct schedule *schedules_find(struct db *db, const char *id);
/* Those that are not paused, in the order in which they are due. */
struct schedules schedules_first_due(struct db *db, int64_t limit);
int64_t schedules_count(struct db *db);
/* Adds the schedule, or replaces the one with its id. */
void schedules_save(struct db *db, const struct schedule *schedule);
void schedules_delete(struct db *db, const char *id);
