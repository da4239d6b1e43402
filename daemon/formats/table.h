/* Columns lined up for a terminal. */
#pragma once

#include "base/units.h"
#include "model/record.h"

struct table {
    const char *alignments; /* l or r for each column; may have letters to spare */
    size_t columns;
    struct strings cells; /* row by row */
    struct arena arena;
};

/* `unit` is that of a metric. */
struct short_text quantity_text(double value, const char *unit);

/* `headings` are separated by |. */
void table_init(struct table *table, const char *alignments, const char *headings);
/* Before the first cell. */
void table_add_column(struct table *table, const char *heading);
/* NULL shows as a dash. */
void table_add(struct table *table, const char *text);
void table_addf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Each shows NaN as a dash. */
void table_add_figure(struct table *table, double value);
void table_add_quantity(struct table *table, double value, const char *unit);
void table_add_duration(struct table *table, double nanoseconds);
void table_add_interval(struct table *table, double low_ns, double high_ns);
void table_add_size(struct table *table, double bytes);
void table_add_rate(struct table *table, double bytes_per_second);
void table_add_ratio(struct table *table, double ratio, struct interval interval);
/* A name such as no_clear_difference, in words. */
void table_add_verdict(struct table *table, const char *verdict, const char *suffix);
/* Writes the table and releases it. */
void table_finish(struct table *table, struct text *out);
