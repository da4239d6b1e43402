/* Gives a reader's run every member that a measured one has, null where the file cannot tell. */
#pragma once

#include "base/json.h"

/* `found` is the reading's. */
void completion_fill(json_t *run, const json_t *found);
