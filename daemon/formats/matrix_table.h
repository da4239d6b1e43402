/* What matrix_of() gives, as tables. */
#pragma once

#include "base/json.h"

void matrix_text(struct text *out, const json_t *matrix);
void matrix_markdown(struct text *out, const json_t *matrix);
/* A line for each cell. */
void matrix_csv(struct text *out, const json_t *matrix);
