/* The JSON Schema of a spec. It describes the clean forms; the parser takes more, such as numbers
 * in quotes. */
#pragma once

#include "base/json.h"

json_t *describe_schema(void);
