/* What this machine offers to jobs. It is fixed at start-up, so any thread may read it. */
#pragma once

#include "runtimes/installed.h"

struct file_cache;

/* The maps are from names to directories. Everything here must outlive the host. */
struct host_options {
    struct map targets;
    struct map corpora;
    const char *default_directory; /* made and used when no target is named `default` */
    int64_t quota_bytes;           /* for test files, in each target */
    const char *lock_path;
    struct runtime_paths runtime_paths;
};

struct host {
    struct arena arena;
    struct map targets;
    struct map mounts;      /* for each target, where its file system was mounted at start-up */
    const char *own_target; /* the directory of a target that is ours to make, or NULL */
    struct map corpora;
    struct runtimes *runtimes;
    int64_t quota_bytes;
    const char *lock_path;
};

/* Checks that every target and the worker are usable, and removes what a crash left in the targets.
 * Needs fini either way. */
int host_init(struct host *host, const struct host_options *options, struct error *error);
void host_fini(struct host *host);

/* The names that a spec may use. It starts no process, so the working runtimes are left empty. */
struct offers host_names(struct arena *arena, const struct host *host);
/* Sets the report's description, runtimes and offers. */
void host_describe(struct arena *arena, const struct host *host, struct host_report *report);
struct file_cache *host_open_target(const struct host *host, const char *name, struct error *error);

/* In the form in which a machine's description and a run's conditions have them. */
struct map host_describe_machine(struct arena *arena);
struct map host_describe_disk(struct arena *arena, const struct disk_info *disk);
