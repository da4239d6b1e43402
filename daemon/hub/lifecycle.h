/* Every change of a job's state:
 *
 *   queued -> running -> done | failed | cancelled     running -> queued     queued -> any end
 *
 * Each start is a numbered attempt, and only the latest attempt can hand in runs. A parent follows
 * its children. `holding` lists the attempts that a machine says it has. */
#pragma once

#include "store/queue.h"

/* Does nothing unless the job is queued. */
void lifecycle_start(struct db *db, const char *job_id, const struct machine *machine);
/* Ends a job without runs, unless it has ended. These two accept NULL. */
void lifecycle_end(struct db *db, struct queue_entry *job, enum job_state state,
                   const char *reason);
/* Puts a job back in the queue, unless it has ended. With a `mishap`, such as "benchd died", that
 * costs one of its three tries. */
void lifecycle_retry(struct db *db, struct queue_entry *job, const char *mishap);
/* The same for all of a machine's jobs, except those that it holds. */
void lifecycle_take_back(struct db *db, const char *machine_id, struct attempts holding,
                         const char *mishap);
/* Lets a machine that is back keep the jobs that nobody else has started meanwhile. */
void lifecycle_give_back(struct db *db, const char *machine_id, struct attempts holding);
/* Ends a queued job, or marks a running one for its machine to stop. Likewise its children. */
void lifecycle_cancel(struct db *db, const char *job_id);

/* What a machine must start and stop. The orders follow from the present state alone, so the next
 * reply makes up for one that was lost. */
struct orders lifecycle_orders(struct db *db, const char *machine_id, struct attempts holding);
/* Stores a result and ends its job, in transactions of its own. A repeat succeeds and changes
 * nothing. A result from an attempt that no longer counts fails with ERROR_CONFLICT. An attempt
 * whose lease ran out still counts as long as no other has begun. */
int lifecycle_hand_in(struct arena *arena, struct store *store, const char *machine_id,
                      struct job_result result, struct error *error);
