/* The hub's requests to Slurm, one for each attempt at a job. A request is stored before it is
 * made, so that a hub which dies in between finds it again by its name. */
#pragma once

#include "model/machine.h"
#include "model/plan.h"
#include "store/store.h"

struct allocation {
    const char *id;
    const char *job_id;
    const char *slurm_id;
    const char *status;  /* what Slurm said last */
    int64_t status_ms;   /* for how long it has said so */
    int64_t unwanted_ms; /* since its job ended or was cancelled, or NONE */
    int64_t machine_seq; /* of the node that has joined with its credential, or NONE */
    /* Only the list has these, of its job. */
    struct route route;
    struct job_settings settings;
};
DEFINE_LIST(allocations, struct allocation);

int64_t allocations_count(struct db *db);
/* Opens requests for at most `limit` jobs of a line that have none, and says for how many. */
int64_t allocations_open(struct db *db, const char *route_text, int64_t limit);
/* This writes too: it notes the time for those that have become unwanted. */
struct allocations allocations_list(struct db *db);
/* By its own id or by its job's; NULL when there is none. */
struct allocation *allocations_find(struct db *db, const char *id);
struct allocation *allocations_find_for_job(struct db *db, const char *job_id);
/* `slurm_id` is optional. */
void allocations_set_status(struct db *db, const char *id, const char *slurm_id,
                            const char *status);
void allocations_set_machine(struct db *db, const char *id, int64_t machine_seq);
/* NULL closes them all. */
void allocations_close(struct db *db, const char *id);
