/* A job's claims as a table for a terminal. */
#pragma once

#include "base/json.h"

void claims_text(struct text *out, const json_t *claims);
