/* BRIDGE: the old forms of some functions, until their callers have moved. */
#pragma once

#include "base/json.h"
#include "base/random.h"

char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error);
