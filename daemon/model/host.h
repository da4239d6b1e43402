/* What a machine says about itself, and what it can run. */
#pragma once

#include "model/record.h"

/* The names that a spec may use. */
struct offers {
    struct strings targets;
    struct strings runtimes;
    struct strings corpora;
    struct strings working_runtimes;
};

extern const struct record_type offers_type;

struct unavailable_strategy {
    const char *workload;
    const char *strategy;
    const char *reason;
};
DEFINE_LIST(unavailable_strategies, struct unavailable_strategy);

extern const struct record_type unavailable_strategy_type;

struct runtime_status {
    const char *name;
    bool available;
    const char *reason;
    const char *version;
    struct map versions;
    struct unavailable_strategies unavailable;
};
DEFINE_LIST(runtime_statuses, struct runtime_status);

extern const struct record_type runtime_status_type;

/* Why the runtime cannot run a workload's strategy, or NULL. Accepts a NULL status. */
const char *runtime_status_obstacle(const struct runtime_status *status, const char *workload,
                                    const char *strategy);

/* A machine as it presents itself to its hub. */
struct host_report {
    const char *id;
    const char *name;
    const char *version;
    struct strings platforms;
    int64_t workers;
    struct map description; /* its hardware, its system and the disks of its targets */
    struct runtime_statuses runtimes;
    struct offers offers;
};

extern const struct record_type host_report_type;
