/* CSV as RFC 4180 has it. */
#pragma once

#include "base/value.h"

void csv_add_heading(struct text *out, struct strings columns);
/* Null gives an empty cell, and a list its items with spaces between them. */
void csv_add_line(struct text *out, const struct value *cells, size_t count);
/* Each cell is the first value of the column's name, and is empty when there is none. */
void csv_add_row(struct text *out, struct strings columns, struct map row);
