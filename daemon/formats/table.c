#include "formats/table.h"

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
    TEXT_ADD_FORMATTED(&cell, format);
    table_add(table, text_get(&cell));
}

void table_add_cells(struct table *table, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_add(table, cells[i]);
}

struct short_text figure_text(double value, struct short_text (*show)(double))
{
    return isnan(value) ? (struct short_text){"-"} : show(value);
}

void table_add_size(struct table *table, double bytes)
{
    table_add(table, figure_text(bytes, units_size).text);
}

void table_add_interval(struct table *table, double low, double high, const char *unit)
{
    table_addf(table, isnan(low) ? "-" : "%s to %s", quantity_text(low, unit).text,
               quantity_text(high, unit).text);
}

void table_add_ratio(struct table *table, double ratio, struct interval interval)
{
    table_addf(table, isnan(interval.low) ? "%s" : "%s (%s to %s)",
               figure_text(ratio, units_figure).text, units_figure(interval.low).text,
               units_figure(interval.high).text);
}

void table_add_verdict(struct table *table, const char *verdict)
{
    char *words = arena_strdup(&table->arena, verdict);
    for (char *gap; (gap = strchr(words, '_'));)
        *gap = ' ';
    table_add(table, words);
}

void table_finish(struct table *table, struct text *out)
{
    size_t columns = table->columns;
    size_t *widths = ARENA_NEW(&table->arena, size_t, columns);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = utf8_count_characters(table->cells.items[i]);
        widths[i % columns] = width > widths[i % columns] ? width : widths[i % columns];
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

void text_add_escaped(struct text *out, const char *string, const char *special)
{
    LOCAL_TEXT(printable);
    text_add_printable(&printable, string ? string : "");
    for (const char *at = text_get(&printable); *at;) {
        size_t length = 1 + strcspn(at + 1, special);
        text_add(out, strchr(special, *at) ? "\\" : "");
        text_append(out, at, length);
        at += length;
    }
}
