/* One value of one setting, from any form that people type to the single form that is stored.
 * Sizes become bytes, durations exact text such as "90s", and words take their listed spelling. */
#pragma once

#include "base/error.h"
#include "spec/settings.h"

/* `field` names the place in the spec, for the error. Without `names`, any name is accepted. */
int setting_parse(struct arena *arena, const struct setting *setting, struct value input,
                  const char *field, const struct offers *names, struct value *value,
                  struct error *error);
/* A stored value in short form: "256KiB", "64MiB+128MiB", "unbounded". `setting` may be NULL. */
void setting_format(struct text *out, const struct setting *setting, struct value value);
