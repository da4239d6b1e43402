/* Runs a hub's jobs on this machine. It only ever connects, and listens on no port. */
#pragma once

#include "agent/hub_client.h"
#include "runner/host.h"

struct agent_options {
    struct hub_address hub;
    const char *state_dir;
    const struct host *host;
    struct host_report identity; /* without what the host offers */
};

/* Runs until SIGINT or SIGTERM, until the hub refuses it for good, or under Slurm until its job is
 * handed in. */
int agent_run(const struct agent_options *options, struct error *error);

/* Rewrites the jobs to start in this release's terms, since the hub may be of another. Settings
 * that the hub did not know get their defaults. A case with one that is unknown here becomes
 * `unsupported`: ignoring the setting would measure something else under its name. */
void orders_localise(struct arena *arena, struct orders *orders);
