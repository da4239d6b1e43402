/* The tables of settings. Validation, expansion, series keys, the catalog, the JSON Schema and
 * docs/settings.md all follow from them. */
#pragma once

#include "model/host.h"
#include "workloads/setting.h"

#define SPEC_MAX_CASES 1000
#define SPEC_MAX_SAMPLES 10000
#define SPEC_MAX_SIZES 10000
#define SPEC_MAX_SIZES_IN_ALL 1000000
#define SPEC_MAX_META_KEYS 64
#define SPEC_MAX_MACHINES 1000

/* The shared settings of a case and those of every workload, in the order of expansion. Both tables
 * end with an empty entry. */
const struct setting *case_settings(void);
extern const struct setting job_setting_table[];

const struct setting *setting_find(const char *name);
/* The words that it accepts. `names` has the configured ones, and may be NULL. */
struct strings setting_words(struct arena *arena, const struct setting *setting,
                             const struct offers *names);
/* Its default within a case, or null. `bench` is NULL for a job setting. */
struct value setting_default(const struct setting *setting, const struct bench_case *bench);
/* Also true when the case does not have the setting. */
bool setting_is_default(const struct setting *setting, const struct bench_case *bench);
