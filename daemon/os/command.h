/* Runs a short command to its end. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "os/cancel.h"

/* `arguments` is a list of strings, of which the first is looked for on PATH, and is consumed.
 * `input` and `cancel` are optional. Gives what it printed, or NULL with its complaint in `error`.
 */
char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error);
/* The empty string when the program is not on PATH. */
json_t *command_locate(const char *program);
