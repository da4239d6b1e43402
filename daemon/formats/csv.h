/* CSV as RFC 4180 has it. */
#pragma once

#include "base/json.h"

/* A heading, then a line for each object. `columns` are separated by spaces. */
void csv_write(struct text *out, const char *columns, const json_t *rows);
/* Without the heading. */
void csv_write_rows(struct text *out, const char *columns, const json_t *rows);
