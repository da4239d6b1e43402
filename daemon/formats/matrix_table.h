/* What matrix_of() gives, for a terminal. */
#pragma once

#include "base/json.h"

void matrix_text(struct text *out, const json_t *matrix);
