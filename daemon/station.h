/* This installation of benchd, as a hub and an agent both need it: its state directory, its
 * machine's id, and what it offers to jobs. */
#pragma once

#include "base/random.h"
#include "executor/host.h"

struct station {
    json_t *options;
    const char *state_dir;
    struct id machine_id;
    struct host host;
};

/* Locks the state directory until the process ends. Needs fini either way. */
int station_init(struct station *station, json_t *options, struct error *error);
void station_fini(struct station *station);
/* {"id", "name", "version", "platforms", "workers"} */
json_t *station_identity(const struct station *station);
/* The running program's path; empty when that cannot be told. */
char *station_dup_program(void);
