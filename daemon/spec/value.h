/* One value of one setting: from any form that people type to the single form that is stored.
 * Sizes become bytes, durations exact text such as "90s", and words take their listed spelling. */
#pragma once

#include "base/error.h"
#include "spec/settings.h"

/* `field` names the place in the spec, for the error. Returns NULL on failure. */
json_t *value_parse(const struct setting *setting, const json_t *input, const char *field,
                    const json_t *names, struct error *error);
/* The default within a case (NULL for a job setting), or NULL when there is none. */
json_t *value_default(const struct setting *setting, const json_t *settings);
/* Also true when the case does not have the setting. */
bool value_is_default(const struct setting *setting, const json_t *settings);
/* A stored value in short form: "256KiB", "64MiB+128MiB", "unbounded". */
void value_format(struct text *out, const struct setting *setting, const json_t *value);
/* A stored duration, or 0 when the member is a count or missing. */
int64_t value_nanoseconds(const json_t *settings, const char *name);
