/* Asks Slurm for a node for each job of a Slurm platform, and follows what becomes of the request.
 * Slurm rather than a lease says when such a job has lost its machine. */
#pragma once

#include "http/access.h"
#include "hub/lab.h"

struct slurm_jobs {
    const struct lab *lab;
    const struct access *access; /* signs the credentials */
    const char *command;         /* starts benchd on a node; shell text from the administrator */
    const char *log_directory;
    int64_t next_look_ns;
    bool complained;
};

/* Its context is an slurm_jobs. */
ticker_step slurm_jobs_step;
