/* The table of settings for outsiders: as data, as a JSON Schema and as the reference page. */
#pragma once

#include "base/json.h"

/* `names` as for spec_plan(). */
json_t *describe_settings(const json_t *names);
/* Describes the clean forms. The parser takes more, such as numbers in quotes. */
json_t *describe_schema(void);
void describe_reference(struct text *out);
