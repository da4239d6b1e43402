/* The jobs that a machine has been given. An `attempt` is {"id", "attempt"}; a `holding` lists
 * those that the machine says it has, as slots_dup_holding() does. */
#pragma once

#include "base/json.h"

struct db;

/* The queue's side of the difference, as slots_obey() takes it. It follows from the present state
 * alone, so a lost reply is made good by the next. */
json_t *assignments_orders(struct db *db, const char *machine_id, const json_t *holding);
/* {"id", "parent"} while the machine is running that attempt, else NULL. */
json_t *assignments_find_running(struct db *db, const char *machine_id, const json_t *attempt);
/* {"id", "attempt", "claimed_at", "cases", "claims", "inquiry"}. Fails the transaction unless the
 * attempt is the job's latest, and was this machine's. */
json_t *assignments_find_plan(struct db *db, const char *machine_id, const json_t *attempt);

/* For the files of store/: the parameters :machine, :id, :attempt and :now, and SQL with them. */
json_t *assignments_parameters(const char *machine_id, const json_t *attempt);
#define THE_MACHINE "(SELECT seq FROM machines WHERE id = :machine)"
#define THE_ATTEMPT "id = :id AND attempt = :attempt AND holder_seq = " THE_MACHINE
#define AMONG_HOLDING                                                                              \
    "(id, attempt) IN (SELECT value ->> 'id', value ->> 'attempt' FROM json_each(:holding))"
