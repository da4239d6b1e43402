/* Starts a process in a session of its own, with pipes to its three standard streams. */
#pragma once

#include "base/json.h"

#include <sys/resource.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    int input; /* all three are non-blocking */
    int output;
    int errors;
    struct rusage usage; /* once it is finished */
};

/* `command` and `variables` are lists of strings, the latter of NAME=VALUE. They are added to our
 * own environment, less what would change a measurement behind the case's back. Sets errno. */
int process_start(struct process *process, const json_t *command, const json_t *variables,
                  const char *directory);
bool process_has_exited(const struct process *process);
/* Resident memory that no file backs. */
int64_t process_private_bytes(const struct process *process);
/* Kills whatever is left of the process and its descendants, and returns its wait status. */
int process_finish(struct process *process);
