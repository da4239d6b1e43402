/* This installation of benchd, as a hub and an agent both need it: its state directory, its
 * machine's id, and what it offers to jobs. */
#pragma once

#include "base/random.h"
#include "runner/host.h"

struct installation {
    json_t *options;
    const char *state_dir;
    struct id machine_id;
    struct host host;
};

/* Locks the state directory until the process ends. Needs fini either way. */
int installation_init(struct installation *installation, json_t *options, struct error *error);
void installation_fini(struct installation *installation);
/* {"id", "name", "version", "platforms", "workers"} */
json_t *installation_identity(const struct installation *installation);
/* The running program's path; empty when that cannot be told. */
char *installation_dup_program(void);
