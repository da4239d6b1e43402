/* The hub's requests to Slurm, one for each attempt at a job. A request is stored before it is
 * made, so that a hub which dies in between finds it again by its name. */
#pragma once

#include "base/json.h"

struct db;

/* Opens requests for the queued jobs that Slurm is to place, up to a limit. */
void allocations_open(struct db *db);
/* [{"id", "job_id", "slurm_id", "status", "status_ms", "unwanted_ms", "job_state", "joined",
 * "route", "settings"}], where the two times say for how long it has been so. */
json_t *allocations_list(struct db *db);
/* `slurm_id` is optional. */
void allocations_set_status(struct db *db, const char *id, const char *slurm_id,
                            const char *status);
void allocations_close(struct db *db, const char *id);
/* For a hub without Slurm: fails the jobs that were meant for it. */
void allocations_abandon(struct db *db);
/* The names of the Slurm nodes that are out of service here, each to "drained" or "retired". */
json_t *allocations_excluded_nodes(struct db *db);

/* The platform of the allocation's job. Fails the transaction once that has no more use for it. */
json_t *allocations_find_platform(struct db *db, const char *id);
/* Gives the job to the node that has joined with the allocation's credential. */
void allocations_bind(struct db *db, const char *id, const char *machine_id);
/* Fails the transaction unless that node is `machine_id`. Gives the job's id. */
json_t *allocations_check_holder(struct db *db, const char *id, const char *machine_id);
