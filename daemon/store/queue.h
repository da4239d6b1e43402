/* Every change of a job's state:
 *
 *   queued -> running -> done | failed | cancelled      running -> queued      queued -> cancelled
 *
 * A claim numbers its attempt, and only that attempt can end or release the job. */
#pragma once

#include "base/json.h"
#include "base/random.h"

struct db;

struct claim {
    struct id job;
    int64_t attempt;
    bool exclusive;
    json_t *plan; /* NULL when nothing was claimed */
};

/* Takes the job whose turn it is. When that is exclusive and the machine is not `idle` it takes
 * nothing, so that shared jobs cannot starve an exclusive one. */
struct claim queue_claim(struct db *db, const char *machine_id, bool idle);
/* Stores the runs and ends the job. `findings` has its "claims", "explanation" and "gap". Does
 * nothing for a claim that no longer holds. */
void queue_hand_in(struct db *db, const struct claim *claim, const json_t *runs, json_t *findings);
/* Puts the job back at no cost to its tries. */
void queue_release(struct db *db, const struct claim *claim);
/* Ends a queued job; marks a running one for its holder to end. */
void queue_cancel(struct db *db, const char *job_id);
/* After a start: deals with the jobs that this machine was running when it died. */
void queue_recover(struct db *db, const char *machine_id);
