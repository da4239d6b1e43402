/* Machines come and go. This decides who may join under which id and name, and what becomes of a
 * machine's jobs when it goes. */
#pragma once

#include "protocol/agent_protocol.h"
#include "store/machines.h"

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
