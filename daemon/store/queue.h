/* Every change of a job's state:
 *
 *   queued -> running -> done | failed | cancelled     running -> queued     queued -> any end
 *
 * Each assignment numbers an attempt, and only the latest can hand in runs. A parent follows its
 * children. Each change is announced to the store's listener. See claims.h for `holding`. */
#pragma once

#include "base/json.h"

struct db;

void queue_assign(struct db *db, const char *job_id, const char *machine_id);
/* Stores the runs and ends the job. `claim` is from assignments_find_plan(); `findings` has
 * "claims", "explanation" and "gap". An attempt whose lease ran out still counts while no other has
 * begun. */
void queue_hand_in(struct db *db, const char *machine_id, const json_t *claim, const json_t *runs,
                   json_t *findings);
/* Puts back the machine's jobs, but for those in `holding` (optional). With a `mishap`, such as
 * "benchd died", that costs each a try. */
void queue_take_back(struct db *db, const char *machine_id, const json_t *holding,
                     const char *mishap);
/* The same for one job, which may also be queued. */
void queue_retry(struct db *db, const char *job_id, const char *mishap);
/* Lets a machine that is back keep the jobs that nobody else has started meanwhile. */
void queue_give_back(struct db *db, const char *machine_id, const json_t *holding);
/* Ends a queued job; marks a running one for its holder to end. Likewise its children. */
void queue_cancel(struct db *db, const char *job_id);
/* Ends a job without runs, unless it has ended. */
void queue_end(struct db *db, const char *job_id, const char *state, const char *reason);
void queue_fail_route(struct db *db, const char *route_text, const char *reason);
