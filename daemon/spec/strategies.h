/* Which strategies exist. Rules about settings branch on a strategy's traits, never on its name. */
#pragma once

#include "base/json.h"

enum trait {
    TRAIT_CONCURRENT = 1 << 0,   /* takes `concurrency` */
    TRAIT_POOLED = 1 << 1,       /* runs on libuv's thread pool */
    TRAIT_STREAMS = 1 << 2,      /* delivers small chunks, joined by default */
    TRAIT_SPLITS_FILES = 1 << 3, /* `concurrency` counts chunks, not files */
    TRAIT_MAPS_FILES = 1 << 4,
    TRAIT_CHOOSES = 1 << 5,       /* picks its own mechanism */
    TRAIT_COARSE_TIMERS = 1 << 6, /* waits are whole milliseconds */
};

struct strategy_info {
    const char *family; /* of runtimes */
    const char *workload;
    const char *name;
    unsigned traits;
    const char *summary;
};

/* Ends with an empty entry. */
extern const struct strategy_info strategies[];

/* `settings` is a case, complete at least as far as its strategy. NULL when its runtime has no such
 * strategy for its workload. */
const struct strategy_info *strategy_of(const json_t *settings);
/* Whether it has any of `traits`. */
bool strategy_has(const json_t *settings, unsigned traits);
/* Distinct names, of one family and workload or, with NULL, of any. */
json_t *strategy_names(const char *family, const char *workload);
/* native, go, or node for every other name. */
const char *runtime_family(const char *runtime);
