/* Asks Slurm for a node for each job of a Slurm platform, and follows what becomes of the request.
 * For such a job Slurm says when its machine is lost, and no lease does. */
#pragma once

#include "hub/lab.h"
#include "os/secret.h"

struct slurm_jobs {
    const struct lab *lab;
    const struct secret *key; /* signs the credentials */
    const char *command;      /* starts benchd on a node; shell text from the administrator */
    const char *log_directory;
    int64_t next_look_ns;
    bool complained;
};

/* Its context is a `struct slurm_jobs`. */
ticker_step slurm_jobs_step;
/* The nodes of a `place`, which is PARTITION or PARTITION:CONSTRAINT. This fails for a constraint
 * that is too involved. With `roughly` it lists the whole partition instead. */
int slurm_list_nodes(struct arena *arena, const char *place, bool roughly, struct strings *nodes,
                     struct error *error);
