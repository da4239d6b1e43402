/* benchd --join: runs a hub's jobs on this machine. It only ever connects, and listens on no port.
 */
#pragma once

#include "cmd/installation.h"

/* Until SIGINT or SIGTERM, until the hub refuses it for good, or under Slurm until its job is in.
 */
int agent_run(const struct installation *installation, struct error *error);
