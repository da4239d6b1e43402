/* A comparison for a terminal, for Markdown and for a spreadsheet. */
#pragma once

#include "base/json.h"

void comparison_text(struct text *out, const json_t *comparison);
void comparison_markdown(struct text *out, const json_t *comparison);
void comparison_csv(struct text *out, const json_t *comparison);
