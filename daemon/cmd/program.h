/* What benchd and benchd-agent share. */
#pragma once

#include "runner/host.h"

enum program { PROGRAM_BENCHD, PROGRAM_AGENT };

/* The flags; the table in options.c explains each. Text that was not given is NULL. Paths are
 * absolute, and the maps are from names to text. */
struct options {
    const char *config;
    const char *listen;
    const char *state_dir;
    int64_t workers;
    const char *name;
    struct strings platforms;
    struct map targets;
    struct strings erasable;
    struct map corpora;
    struct map runtimes;
    int64_t quota_bytes; /* these two are NONE unless given */
    int64_t write_limit_bytes;
    const char *token_file;
    const char *join;
    const char *ca_file;
    const char *tls_cert;
    const char *tls_key;
    const char *url;
    int64_t lease_ns;
    int64_t offline_wait_ns;
    int64_t keep_samples_ns; /* 0 for ever */
    struct strings webhooks;
    struct projects projects;
    struct project_rules project_rules; /* those that flags give */
    struct map slurm;
    const char *slurm_command;
    const char *slurm_logs;
    const char *host_lock;
    const char *worker;
    bool check_config;
    bool self_test;
    const char *backup;
    bool help;
    bool version;

    struct strings doubts; /* what is ambiguous in the file */
    int argc;              /* what they were loaded from */
    char **argv;
};

/* Flags override the file, and repeatable ones add to it. An agent accepts the hub's options and
 * ignores them, so that one file can serve both. */
int options_load(struct arena *arena, enum program program, int argc, char **argv,
                 struct options *options, struct error *error);
/* Loads a hub's options anew, from the same flags and from the file as it is now. */
int options_reload(struct arena *arena, const struct options *former, struct options *options,
                   struct error *error);
void options_print_help(enum program program);

/* One of the things that a program does, such as serving or making a backup. */
typedef int program_task(struct arena *arena, const struct options *options, struct error *error);

/* Reads the options, answers --help and --version, or calls `run`. Gives the exit status. */
int program_main(enum program program, int argc, char **argv, program_task *run);

/* With --check-config, the first two only check what a hub or an agent alone needs. */
program_task run_agent, run_hub, run_backup;

/* This installation of benchd, as a hub and an agent both need it. */
struct installation {
    struct host host;
    struct host_report identity; /* without what the host offers */
};

/* Locks the state directory until the process ends. The host needs host_fini() either way. */
int installation_init(struct arena *arena, struct installation *installation,
                      const struct options *options, struct error *error);

/* The running program's path; empty when that cannot be told. */
char *own_program_path(struct arena *arena);
/* --self-test. */
int run_self_test(struct arena *arena, const struct options *options, struct error *error);
