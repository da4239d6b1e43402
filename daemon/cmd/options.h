/* Flags and the configuration file. One table serves both, so every flag is also a key. */
#pragma once

#include "base/error.h"
#include "base/value.h"

enum program { PROGRAM_BENCHD, PROGRAM_AGENT };

/* The table in options.c says what each means. Text that was not given is NULL. Paths are absolute,
 * and the maps are from names to text. */
struct options {
    const char *config;
    const char *listen;
    const char *state_dir;
    int64_t workers;
    const char *name;
    struct strings platforms;
    struct map targets;
    struct map corpora;
    struct map runtimes;
    int64_t quota_bytes;
    const char *token_file;
    const char *join;
    const char *ca_file;
    const char *tls_cert;
    const char *tls_key;
    const char *url;
    int64_t lease_ns;
    int64_t offline_wait_ns;
    struct strings webhooks;
    struct map slurm;
    const char *slurm_command;
    const char *slurm_logs;
    const char *host_lock;
    const char *worker;
    bool check_config;
    const char *backup;
    bool help;
    bool version;

    struct strings doubts; /* what is ambiguous in the file */
};

/* Flags override the file, and repeatable ones add to it. An agent accepts the hub's options and
 * ignores them, so that one file can serve both. */
int options_load(struct arena *arena, enum program program, int argc, char **argv,
                 struct options *options, struct error *error);
void options_add_help(struct text *out, enum program program);
