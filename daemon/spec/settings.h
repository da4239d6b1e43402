/* The tables of settings. Validation, expansion, series keys, the catalog, the JSON Schema and
 * docs/settings.md all follow from them. */
#pragma once

#include "base/error.h"
#include "model/machine.h"
#include "workloads/setting.h"

#define SPEC_MAX_CASES 1000
#define SPEC_MAX_SAMPLES 10000
#define SPEC_MAX_GROUP_SAMPLES 100
#define SPEC_MAX_SIZES 10000
#define SPEC_MAX_SIZES_IN_ALL 1000000
#define SPEC_MAX_META_KEYS 64
#define SPEC_MAX_MACHINES 1000

/* The shared settings of a case and those of every workload, in the order of expansion. The three
 * tables end with an empty entry. */
const struct setting *case_settings(void);
const struct setting *job_setting_table(void);
extern const struct setting load_settings[];  /* part of case_settings() */
extern const struct setting expect_members[]; /* of an entry of `expect` */

const struct setting *setting_find(const char *name);
/* The words that it accepts. `names` has the configured ones, and may be NULL. */
struct strings setting_words(struct arena *arena, const struct setting *setting,
                             const struct offers *names);
/* Its default within a case that has these traits, or null. */
struct value setting_default(const struct setting *setting, const struct bench_case *bench,
                             unsigned traits);
/* Also true when the case does not have the setting. */
bool setting_is_default(const struct setting *setting, const struct bench_case *bench);

/* From any form that people type to the single form that is stored: sizes become bytes, durations
 * exact text such as "90s", and words take their listed spelling. `field` names the place in the
 * spec, for the error. Without `names`, any name is accepted. */
int setting_parse(struct arena *arena, const struct setting *setting, struct value input,
                  const char *field, const struct offers *names, struct value *value,
                  struct error *error);
/* A stored value in short form: "256KiB", "64MiB+128MiB", "unbounded". `setting` may be NULL. */
void setting_format(struct text *out, const struct setting *setting, struct value value);

/* A number as it would be typed, or a copy of a text. NULL for any other value. */
char *scalar_text(struct arena *arena, struct value input);
/* For TYPE_VARIABLES. The first gives null when it refuses the input. The second gives one object
 * for each combination of the lists within the objects, and stops past SPEC_MAX_CASES. */
struct value variables_parse(struct arena *arena, const struct setting *setting, struct value input,
                             const char *field, struct error *error);
struct values variables_expand(struct arena *arena, struct values inputs);

/* For a word of fio's that is no setting: what benchd has in its place, or NULL. */
const char *setting_for_fio_word(const char *word);

/* A named spec of schema/presets/. Its job settings are written in stored form. */
struct preset {
    const char *name;
    const char *summary;
    struct strings notes;
    struct value published;
    bool tests_storage;
    bool for_runtimes_present;
    struct map spec;
};
DEFINE_LIST(presets, struct preset);

struct preset_page {
    struct presets items;
    const char *next;
};

extern const struct record_type preset_type, preset_page_type;

struct strings presets_names(struct arena *arena);
/* An empty preset for an unknown name, and for NULL. */
struct preset presets_find(struct arena *arena, const char *name);
