/* The catalog: what a spec may say, and what of that runs in a lab. */
#pragma once

#include "base/json.h"
#include "model/series.h"
#include "spec/settings.h"

/* Each pair of bounds is for one kind of setting. */
struct catalog_setting {
    const char *name;
    const char *help;
    struct setting row;
    const char *scope;
    const char *type;
    struct strings choices;
    struct strings workloads;
    int64_t min, max;
    int64_t min_bytes, max_bytes;
    int64_t min_ns, max_ns;
};
DEFINE_LIST(catalog_settings, struct catalog_setting);

struct catalog_strategy {
    const char *name;
    const char *workload;
    const char *runtime;
    const char *summary;
    bool available;
    const char *reason;
};
DEFINE_LIST(catalog_strategies, struct catalog_strategy);

struct catalog {
    struct catalog_settings settings;
    struct catalog_strategies strategies;
    struct runtime_statuses runtimes;
    struct strings targets;
    struct strings corpora;
    struct strings projects;
    struct strings platforms;
    struct strings machines;
    struct branches branches;
};

extern const struct record_type catalog_type;

/* `statuses` are those of all the lab's machines. The platforms, machines and branches are left
 * empty. */
struct catalog catalog_of(struct arena *arena, const struct offers *names,
                          struct runtime_statuses statuses);
/* The JSON Schema of a spec. It has the clean forms; the parser takes more, such as "4" for 4. */
json_t *describe_schema(void);
