#include "formats/table.h"

#include "base/units.h"
#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void table_init(struct table *table, const char *alignments, const char *headings)
{
    *table = (struct table){.alignments = alignments, .cells = json_array()};
    char *list = xstrdup(headings);
    for (char *rest = list; rest;)
        table_add(table, strsep(&rest, "|"));
    table->columns = json_array_size(table->cells);
    free(list);
}

void table_add(struct table *table, const char *text)
{
    json_array_append_new(table->cells, json_printable(text ? text : "-"));
}

void table_add_column(struct table *table, const char *heading)
{
    table_add(table, heading);
    table->columns++;
}

void table_addf(struct table *table, const char *format, ...)
{
    struct text cell = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&cell, format, arguments);
    va_end(arguments);
    table_add(table, text_get(&cell));
    text_fini(&cell);
}

static void add_figure(struct table *table, double value, struct short_text (*show)(double))
{
    struct short_text shown = show(value);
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

void table_add_ratio(struct table *table, double ratio, const json_t *interval)
{
    if (json_is_array(interval))
        table_addf(table, "%s (%s to %s)", units_figure(ratio).text,
                   units_figure(json_number_value(json_array_get(interval, 0))).text,
                   units_figure(json_number_value(json_array_get(interval, 1))).text);
    else
        add_figure(table, ratio, units_figure);
}

void table_add_verdict(struct table *table, const char *verdict, const char *suffix)
{
    char *words = xstrdup(verdict ? verdict : "");
    for (char *gap; (gap = strchr(words, '_'));)
        *gap = ' ';
    table_addf(table, "%s%s", words, suffix);
    free(words);
}

void table_finish(struct table *table, struct text *out)
{
    size_t columns = table->columns;
    size_t *widths = xcalloc(columns, sizeof *widths);
    FOR_EACH_ITEM (cell, i, table->cells) {
        size_t width = utf8_count_characters(json_string_value(cell));
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    FOR_EACH_ITEM (cell, i, table->cells) {
        const char *text = json_string_value(cell);
        size_t column = i % columns;
        int padding = (int)(widths[column] - utf8_count_characters(text));
        bool right = table->alignments[column] == 'r';
        bool last = column == columns - 1;
        text_addf(out, "%*s%s%*s%s", right ? padding : 0, "", text, right || last ? 0 : padding, "",
                  last ? "\n" : "  ");
    }
    free(widths);
    json_decref(table->cells);
}
