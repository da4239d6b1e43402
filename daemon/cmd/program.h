/* What benchd and benchd-agent share, and the parts that only benchd has. */
#pragma once

#include "cmd/options.h"
#include "model/host.h"
#include "runner/host.h"

/* One of the things that a program does, such as serving or making a backup. */
typedef int program_task(struct arena *arena, const struct options *options, struct error *error);

/* Reads the options, answers --help and --version, and otherwise calls `run`. Gives the exit
 * status. */
int program_main(enum program program, int argc, char **argv, program_task *run);

/* --check-config: finds what would stop a start or a job, with `check_more` for what only a hub or
 * only an agent needs. It writes nothing and opens no port, so it can run beside the daemon. */
int check_config(struct arena *arena, const struct options *options, program_task *check_more,
                 struct error *error);

/* These two also do --check-config. The hub serves until a signal comes. */
program_task run_agent, run_hub;
/* --backup: copies a state directory without its test files, so that the copy can take its place.
 */
program_task run_backup;

/* This installation of benchd, as a hub and an agent both need it. */
struct installation {
    struct host host;
    struct host_report identity; /* without what the host offers */
};

/* Locks the state directory until the process ends. The host needs host_fini() either way. */
int installation_init(struct arena *arena, struct installation *installation,
                      const struct options *options, struct error *error);
int require_state_dir(const struct options *options, struct error *error);
/* The running program's path; empty when that cannot be told. */
char *own_program_path(struct arena *arena);
