#pragma once

#include "base/json.h"

/* Gives a run that was made elsewhere every member that readers count on, as unknown. */
void blanks_fill(json_t *run);
