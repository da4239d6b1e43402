/* Jobs as clients see them. Their state is changed through store/queue.h. */
#pragma once

#include "model/job.h"
#include "model/machine.h"
#include "store/page.h"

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

/* SQL for the name of the machine `m`, or else of the Slurm node that the job `j` is meant for. */
#define JOB_MACHINE_NAME "coalesce(m.name, j.route ->> 'node')"
#define JOBS_AND_MACHINES " FROM jobs j LEFT JOIN machines m ON m.seq = j.machine_seq"
