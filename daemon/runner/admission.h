/* Whether a case can run on this machine, decided before anything is written or started. */
#pragma once

#include "runner/host.h"
#include "testfiles/dataset.h"

struct open_target {
    const char *name;
    struct file_cache *file_cache;
};

/* The cases of one job are admitted one after another, since their files must exist side by side.
 * Set the first three members and zero the rest. */
struct admission {
    struct arena *arena;
    const struct host *host;
    struct memory memory;
    DEFINE_LIST(open_targets, struct open_target) targets;
};

/* What an admitted case runs on. */
struct prepared_case {
    const struct workload_type *workload;
    struct file_cache *file_cache; /* NULL for a case without a target */
    struct disk_info disk;
    struct dataset dataset;
    int64_t alignment; /* 1 unless the cache is bypassed */
    bool writes_output;
};

/* A failure of the kind ERROR_INVALID means that the case cannot be honoured here. Any other kind
 * means that something is broken. */
int admission_admit(struct admission *admission, const struct planned_case *planned,
                    struct prepared_case *prepared, struct error *error);
/* Releases the files of all admitted cases. */
void admission_fini(struct admission *admission);

/* Fails when none of the cases could run here, even on an idle machine. */
int admission_check_plan(const struct host *host, struct planned_cases cases, struct error *error);
