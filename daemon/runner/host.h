/* What this machine offers to jobs, and whether a case can run on it. The host is fixed at
 * start-up, so any thread may read it. */
#pragma once

#include "model/job.h"
#include "projects/sandbox.h"
#include "runtimes/installed.h"
#include "testfiles/dataset.h"

/* The maps are from names to paths. Everything here must outlive the host. */
struct host_options {
    struct map targets;
    struct strings erasable; /* the names of the block devices that may be written to */
    struct map corpora;
    const char *default_directory; /* made and used when no target is named `default` */
    int64_t quota_bytes;           /* as file_cache_open() takes it */
    int64_t write_limit_bytes;     /* for one job, or NONE */
    const char *lock_path;
    struct runtime_paths runtime_paths;
    struct project_rules project_rules;
};

struct host {
    struct arena arena;
    struct map targets;
    struct strings erasable;
    struct map mounts; /* in a task: for each target, where its file system was first mounted */
    const char *own_target; /* the directory of a target that is ours to make, or NULL */
    struct map corpora;
    struct runtimes *runtimes;
    int64_t quota_bytes;
    int64_t write_limit_bytes;
    const char *lock_path;
    struct project_rules project_rules;
    struct fork_server fork_server; /* starts the tasks */
    struct probes *probes;
};

/* Checks that every target and the worker are usable, and removes what a crash left in the targets.
 * Call it before any thread starts. Needs fini either way. */
int host_init(struct host *host, const struct host_options *options, struct error *error);
/* For a task that is not forked: the same host, from the state that its fork server was given. */
int host_init_copy(struct host *host, const char *state, struct error *error);
void host_fini(struct host *host);
/* It may hang, so only a task calls it. The same goes for admission. */
struct file_cache *host_open_target(const struct host *host, const char *name, struct error *error);

/* Logs why an erasable device cannot be written to now. */
void host_warn_of_device(const struct host *host, const char *name);

/* The names that a spec may use. It starts no process, so the working runtimes are left empty. */
struct offers host_names(struct arena *arena, const struct host *host);
/* The targets and corpora that are known not to answer, each with its mount. Never waits. */
struct strings host_troubled_directories(struct arena *arena, const struct host *host);
/* Sets the report's description, runtimes and offers. It waits for no target or corpus. */
void host_describe(struct arena *arena, const struct host *host, struct host_report *report);

/* In the form in which a machine's description and a run's conditions have them. */
struct map host_describe_machine(struct arena *arena);
struct map host_describe_disk(struct arena *arena, const struct disk_info *disk);

struct open_target {
    const char *name;
    struct file_cache *file_cache; /* NULL for a block device */
    struct block_device device;
    bool may_be_written; /* the device has been checked for that */
};

/* Admission comes before anything is written or started. The cases of one job are admitted one
 * after another, since their files must exist side by side. Set the first six members and zero
 * the rest. */
struct admission {
    struct arena *arena;
    const struct host *host;
    struct memory memory;
    struct corpora corpora;
    const struct job_settings *settings;
    bool runs_now; /* and is not only a plan that is checked */
    DEFINE_LIST(open_targets, struct open_target) targets;
    int64_t test_file_bytes; /* on all targets */
    int64_t output_bytes;    /* the least that all checks and samples will write */
};

/* What an admitted case runs on. */
struct prepared_case {
    const struct workload_type *workload;
    struct file_cache *file_cache; /* NULL without a target, and on a block device */
    struct disk_info disk;
    struct dataset dataset;
    int64_t alignment; /* 1 unless the cache is bypassed */
    bool on_device;
    bool is_load; /* all work on a device is */
    bool writes_output;
    int64_t output_bytes; /* of one iteration */
};

/* A failure of the kind ERROR_INVALID means that the case cannot be honoured here. Any other kind
 * means that something is broken. */
int admission_admit(struct admission *admission, const struct planned_case *planned,
                    struct prepared_case *prepared, struct error *error);
/* The part of that for a block device. */
int admission_open_device(struct admission *admission, struct open_target *target,
                          const struct bench_case *bench, struct prepared_case *prepared,
                          struct error *error);
/* Releases the files of all admitted cases. */
void admission_fini(struct admission *admission);

/* Fails when none of the cases could run here, even on an idle machine. */
int admission_check_plan(const struct host *host, const struct assignment *job,
                         const struct cancel_token *cancel, struct error *error);
