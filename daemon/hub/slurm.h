/* Slurm, through its commands. A `place` is PARTITION or PARTITION:CONSTRAINT. A failure of kind
 * ERROR_INVALID means that Slurm refused. After any other it is worth trying again. */
#pragma once

#include "os/os.h"

struct slurm_request {
    const char *name;
    const char *place;
    const char *node;        /* optional */
    struct strings excluded; /* names of nodes */
    int64_t limit_ns;
    const char *output; /* where its log goes, on the node */
    const char *script; /* passed on standard input, so it may hold a secret */
};

struct slurm_job {
    const char *id;
    const char *state; /* in Slurm's words, such as PENDING */
    const char *reason;
    bool active;
};

/* Gives Slurm's id for the job, or NULL. */
const char *slurm_submit(struct arena *arena, const struct slurm_request *request,
                         const struct cancel_token *cancel, struct error *error);
/* Fills the index with this user's jobs, each a `struct slurm_job` under its name. */
int slurm_list_jobs(struct arena *arena, struct index *jobs, const struct cancel_token *cancel,
                    struct error *error);
int slurm_cancel(struct arena *arena, const char *slurm_id, const struct cancel_token *cancel,
                 struct error *error);
/* This fails for a constraint that is too involved. With `roughly` it lists the whole partition
 * instead. */
int slurm_list_nodes(struct arena *arena, const char *place, bool roughly, struct strings *nodes,
                     struct error *error);
/* Whether a pending job's reason says that its nodes are down, rather than in use. */
bool slurm_lacks_nodes(const char *reason);
