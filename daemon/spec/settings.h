/* The one table of settings. Validation, expansion, series keys, the catalog, the JSON Schema and
 * docs/settings.md all derive from it. A released default never changes: series keys leave defaults
 * out, so a new default would join unlike runs. */
#pragma once

#include "base/json.h"

#define SPEC_MAX_CASES 1000
#define SPEC_MAX_SAMPLES 10000
#define SPEC_MAX_SIZES 10000
#define SPEC_MAX_SIZES_IN_ALL 1000000
#define SPEC_MAX_FILES 1000000
#define SPEC_MAX_OPERATIONS 100000000
#define SPEC_MAX_META_KEYS 64
#define SPEC_MAX_MACHINES 1000
/* Set among the configured names, it lets a spec use others too. */
#define SPEC_ANY_NAME "*"

enum setting_type {
    TYPE_CHOICE, /* one of `words` */
    TYPE_STRATEGY,
    TYPE_NAME, /* something that the administrator configured */
    TYPE_INTEGER,
    TYPE_SIZE,
    TYPE_SIZE_SET,
    TYPE_DURATION,
    TYPE_COUNT_OR_DURATION,
    TYPE_BOOLEAN,
    TYPE_TEXT,
    TYPE_TEXT_MAP,
    TYPE_TEXT_LIST,
    TYPE_CASES,
    TYPE_PRESET,
    TYPE_FACTOR,
    TYPE_CLAIMS,
};

struct setting {
    const char *name;
    const char *help;
    enum setting_type type;
    bool of_job;       /* one value for the whole job, never a list */
    bool defines_work; /* cases that differ in it do different work, and are not ranked together */
    int64_t scales_down_to; /* what `scale` leaves of it at least; 0 when it is not scaled */
    int64_t min;            /* in bytes or nanoseconds; for text, in characters */
    int64_t max;
    const char *words;     /* separated by spaces: the choices, or keywords beside numbers */
    const char *workloads; /* separated by spaces; NULL for all */
    const char *replaces;  /* another way to give that setting; the two exclude each other */

    const char *fallback; /* the default, as JSON */
    /* These two see the case as far as the rows above have built it. */
    const char *(*fallback_for)(const json_t *settings);
    bool (*applies)(const json_t *settings);
    const char *fallback_help;
    const char *applies_help;
};

/* Case settings first, in the order of expansion. Ends with an empty entry. */
extern const struct setting setting_table[];

const struct setting *setting_find(const char *name);
bool setting_suits_workload(const struct setting *setting, const json_t *settings);
bool setting_applies(const struct setting *setting, const json_t *settings);
/* The words that the setting accepts. `names` maps each TYPE_NAME setting to its configured names.
 */
json_t *setting_words(const struct setting *setting, const json_t *names);
