/* Machines coming and going. A `join_request` has "id", "kind", "name", "version", "platforms",
 * "workers" and what host_offers() gives; an agent's also "key_digest", "session_digest",
 * "instance" and "rejoins". */
#pragma once

#include "base/json.h"

struct db;

/* Gives {"id", "name"}. A known machine keeps its history; a Slurm node is known by its name. */
json_t *enrolment_join(struct db *db, const json_t *join_request);
/* At the hub's start. Without workers it is no machine of the lab. */
void enrolment_of_hub(struct db *db, const json_t *join_request);
/* {"id", "kind", "offline"}. Fails the transaction with ERROR_CONFLICT for an unknown session. */
json_t *enrolment_find_session(struct db *db, const char *session_digest);
/* An offline agent has been heard from again. */
void enrolment_return(struct db *db, const char *machine_id, const json_t *holding);
/* An agent stops in good order. It keeps the jobs in `holding`, whose results it has on disk. */
void enrolment_leave(struct db *db, const char *machine_id, const json_t *holding);
/* An agent's lease has run out. */
void enrolment_lose(struct db *db, const char *machine_id);
