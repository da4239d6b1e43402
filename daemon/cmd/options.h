/* Flags and the configuration file. One table serves both, so every flag is also a key. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Option name to value, with defaults filled in. A repeatable option gives a list, or for NAME=PATH
 * an object. Flags override the file; repeatable ones add to it. "doubts" lists what is
 * ambiguous in the file. */
json_t *options_load(int argc, char **argv, struct error *error);
void options_add_help(struct text *out);
