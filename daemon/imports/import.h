/* From another tool's result file to runs. The format is told by the content. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/numbers.h"

#define IMPORT_LARGEST_FILE (32 * MIB)

/* `given` has what the user said: "machine", "time_ms" and "time_has_zone", each optional, and
 * "own_machine", which stands in when nobody names one. Returns NULL, or
 *
 *   {"source": the tool, "digest": the same for the same results, "machine", "time_ms", "notes",
 *    "runs": as the runner makes them, each with the name of its "machine"} */
json_t *import_read(const char *text, const json_t *given, struct error *error);
