#include "formats/table.h"

#include "base/utf8.h"

#include <math.h>
#include <string.h>

void table_init(struct table *table, const char *alignments, const char *headings)
{
    *table = (struct table){.alignments = alignments};
    for (char *rest = arena_strdup(&table->arena, headings); rest;)
        table_add_column(table, strsep(&rest, "|"));
}

void table_add(struct table *table, const char *text)
{
    LIST_ADD(&table->arena, &table->cells, arena_printable(&table->arena, text ? text : "-"));
}

void table_add_column(struct table *table, const char *heading)
{
    table_add(table, heading);
    table->columns++;
}

void table_addf(struct table *table, const char *format, ...)
{
    LOCAL_TEXT(cell);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&cell, format, arguments);
    va_end(arguments);
    table_add(table, text_get(&cell));
}

static void add_figure(struct table *table, double value, struct short_text (*show)(double))
{
    struct short_text shown = show(value);
    table_add(table, isnan(value) ? NULL : shown.text);
}

void table_add_figure(struct table *table, double value)
{
    add_figure(table, value, units_figure);
}

struct short_text quantity_text(double value, const char *unit)
{
    return string_is(unit, "ns") ? units_duration(value) : units_size(value);
}

void table_add_quantity(struct table *table, double value, const char *unit)
{
    struct short_text shown = quantity_text(value, unit);
    table_add(table, isnan(value) ? NULL : shown.text);
}

void table_add_duration(struct table *table, double nanoseconds)
{
    add_figure(table, nanoseconds, units_duration);
}

void table_add_size(struct table *table, double bytes)
{
    add_figure(table, bytes, units_size);
}

void table_add_rate(struct table *table, double bytes_per_second)
{
    add_figure(table, bytes_per_second, units_rate);
}

void table_add_interval(struct table *table, double low_ns, double high_ns)
{
    if (isnan(low_ns))
        table_add(table, NULL);
    else
        table_addf(table, "%s to %s", units_duration(low_ns).text, units_duration(high_ns).text);
}

void table_add_ratio(struct table *table, double ratio, struct interval interval)
{
    if (isnan(interval.low))
        table_add_figure(table, ratio);
    else
        table_addf(table, "%s (%s to %s)", units_figure(ratio).text,
                   units_figure(interval.low).text, units_figure(interval.high).text);
}

void table_add_verdict(struct table *table, const char *verdict, const char *suffix)
{
    char *words = arena_strdup(&table->arena, verdict);
    for (char *gap; (gap = strchr(words, '_'));)
        *gap = ' ';
    table_addf(table, "%s%s", words, suffix);
}

void table_finish(struct table *table, struct text *out)
{
    size_t columns = table->columns;
    size_t *widths = ARENA_NEW(&table->arena, size_t, columns);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = utf8_count_characters(table->cells.items[i]);
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *text = table->cells.items[i];
        size_t column = i % columns;
        int padding = (int)(widths[column] - utf8_count_characters(text));
        bool right = table->alignments[column] == 'r';
        bool last = column == columns - 1;
        text_addf(out, "%*s%s%*s%s", right ? padding : 0, "", text, right || last ? 0 : padding, "",
                  last ? "\n" : "  ");
    }
    arena_fini(&table->arena);
}
