/* Rows and numbers of a table as a spreadsheet saves it, in any locale. */
#pragma once

#include "base/list.h"

struct csv {
    const char *at;
    char separator;
    size_t line; /* on which the last row started */
    size_t next_line;
    size_t width;     /* of the last row, with its empty cells */
    const char *flaw; /* of the last row, or NULL */
};

/* Tries each separator on the first lines, until `is_heading` accepts a row. Gives a reader that is
 * about to read that row, or one whose `at` is NULL. */
struct csv csv_find_heading(const char *text, size_t max_lines, bool (*is_heading)(struct strings));
/* Gives false at the end. Cells are trimmed, and the empty ones at a row's end are left out. */
bool csv_read_row(struct arena *arena, struct csv *csv, struct strings *cells);
/* An empty text past the row's end, and for a column of -1. */
const char *csv_cell(struct strings cells, int column);

/* The character that must be the decimal mark of the number at the start of `text`, or 0 if the
 * number does not show it, as 12 and 1,234 do not. */
char csv_decimal_mark(const char *text);
/* Reads a number that may have its thousands apart. Gives NaN, or sets `rest` to what follows. */
double csv_number(const char *text, char decimal_mark, const char **rest);
