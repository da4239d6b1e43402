/* Every change of a job's state:
 *
 *   queued -> running -> done | failed | cancelled     running -> queued     queued -> any end
 *
 * Each start is a numbered attempt, and only the latest attempt can hand in runs. A parent follows
 * its children. `holding` lists the attempts that a machine says it has. */
#pragma once

#include "protocol/agent_protocol.h"
#include "store/queue.h"
#include "store/tables.h"

/* Does nothing unless the job is queued. */
void lifecycle_start(struct db *db, const char *job_id, const struct machine *machine);
/* Ends a job without runs, unless it has ended. These two accept NULL. */
void lifecycle_end(struct db *db, struct queue_entry *job, enum job_state state, const char *why);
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

/* Machines come and go. This decides who may join under which id and name, and what becomes of a
 * machine's jobs when it goes. */

/* A machine's name, trimmed. NULL when the input cannot be one. */
const char *joining_parse_name(struct arena *arena, struct value input, struct error *error);
/* NULL, or the first member of a request that may not be stored or shown. It skips the name. */
const char *joining_find_flaw(struct arena *arena, const struct join_request *request,
                              const char *session);

/* A hub without workers is not a machine of its lab. */
void joining_admit_hub(struct db *db, const struct host_report *report);
/* A known machine keeps its history. With the id of an `allocation`, the agent is a Slurm node,
 * which is known by its name and gets the allocation's job. */
struct machine *joining_admit_agent(struct db *db, const struct join_request *request,
                                    const char *session, const char *allocation);

/* Who sent a message. For a Slurm node, `job_id` is the only job that it may speak for. */
struct sender {
    const struct machine *machine;
    const char *job_id;
};

/* Fails the transaction for an unknown session, and for a credential that belongs to another node.
 * The machine is then NULL. */
struct sender joining_find_sender(struct db *db, const char *session, const char *allocation);

/* An offline agent has been heard from again. */
void joining_return(struct db *db, const char *machine_id, struct attempts holding);
/* An agent stops in good order. It keeps the jobs that it holds, whose results are on its disk. */
void joining_leave(struct db *db, const char *machine_id, struct attempts holding);
/* An agent's lease has run out. */
void joining_lose(struct db *db, const char *machine_id);

/* What is NULL or unknown stays as it is. */
struct machine_change {
    const char *name;
    enum answer drained;
    enum answer retired;
};

void joining_change(struct db *db, const char *id_or_name, struct machine_change change);
