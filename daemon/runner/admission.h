/* Whether a case can run on this machine, decided before anything is written or started. */
#pragma once

#include "os/os.h"
#include "runner/host.h"
#include "testfiles/dataset.h"

/* The cases of one job, admitted one after another: their files must exist side by side. */
struct admission {
    const struct host *host;
    struct memory memory;
    json_t *target_names;
    struct file_cache *
        *file_caches; /* in the order of the names; NULL until a case uses the target */
};

/* What an admitted case runs on. */
struct prepared_case {
    struct file_cache *file_cache; /* NULL for a case without files */
    bool writes_output;
    struct dataset dataset;
    json_t *disk;
    int64_t alignment; /* 1 unless the cache is bypassed */
};

void admission_init(struct admission *admission, const struct host *host, struct memory memory);
void admission_fini(struct admission *admission);
/* `entry` is one of a plan's cases. A refusal of kind ERROR_INVALID means that the case cannot be
 * honoured here; any other kind, that something is broken. The prepared case needs fini either way.
 */
int admission_admit(struct admission *admission, const json_t *entry,
                    struct prepared_case *prepared_case, struct error *error);
void prepared_case_fini(struct prepared_case *prepared_case);

/* The least memory that a case's buffers take at their peak. */
int64_t fit_buffer_bytes(const json_t *settings, const struct dataset *files);
/* Fails when none of a plan's cases could run here even on an idle machine. */
int fit_check_plan(const struct host *host, const json_t *plan, struct error *error);
