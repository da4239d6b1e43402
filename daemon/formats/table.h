/* Columns lined up for a terminal. */
#pragma once

#include "model/quantity.h"
#include "model/record.h"

struct table {
    const char *alignments; /* l or r for each column; may have letters to spare */
    size_t columns;
    struct strings cells; /* row by row */
    struct arena arena;
};

/* A dash for NaN. */
struct short_text figure_text(double value, struct short_text (*show)(double));

/* `headings` are separated by |. */
void table_init(struct table *table, const char *alignments, const char *headings);
/* Before the first cell. */
void table_add_column(struct table *table, const char *heading);
/* NULL shows as a dash. */
void table_add(struct table *table, const char *text);
void table_addf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds a cell for each string. */
#define TABLE_ADD(table, ...)                                                                      \
    table_add_cells(table, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
void table_add_cells(struct table *table, const char *const *cells, size_t count);
/* Each shows NaN as a dash. */
void table_add_size(struct table *table, double bytes);
void table_add_interval(struct table *table, double low, double high, const char *unit);
void table_add_ratio(struct table *table, double ratio, struct interval interval);
/* A name such as no_clear_difference, in words. */
void table_add_verdict(struct table *table, const char *verdict);
/* Writes the table and releases it. */
void table_finish(struct table *table, struct text *out);

/* Adds the string as printable text, with a backslash before each of `special`. Accepts NULL. */
void text_add_escaped(struct text *out, const char *string, const char *special);
