/* Slurm, through its commands. A `place` is PARTITION or PARTITION:CONSTRAINT. A failure of kind
 * ERROR_INVALID is Slurm's refusal; any other may pass. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "os/os.h"

struct slurm_request {
    const char *name;
    const char *place;
    const char *node;       /* optional */
    const json_t *excluded; /* names of nodes */
    int64_t limit_ns;
    const char *output; /* where its log goes, on the node */
    const char *script; /* passed on standard input, so it may hold a secret */
};

/* Gives Slurm's id for the job. */
char *slurm_submit(const struct slurm_request *request, const struct cancel_token *cancel,
                   struct error *error);
/* This user's jobs by name: {"id", "state", "reason", "node", "active"}. */
json_t *slurm_list_jobs(const struct cancel_token *cancel, struct error *error);
int slurm_cancel(const char *slurm_id, const struct cancel_token *cancel, struct error *error);
/* For a constraint that is too involved this fails, or `roughly` lists the whole partition. */
json_t *slurm_list_nodes(const char *place, bool roughly, struct error *error);
/* Whether a pending job's reason says that its nodes are down, rather than in use. */
bool slurm_lacks_nodes(const char *reason);
