#include "formats/csv.h"

#include <stdlib.h>
#include <string.h>

static void add_text(struct text *out, const char *text)
{
    /* A spreadsheet would take text that starts like this for a formula. */
    const char *first = text + strspn(text, " ");
    bool guarded = *first && strchr("=+-@\t\r", *first);
    bool quoted = guarded || strpbrk(text, ",;\t\"\r\n");
    text_add(out, guarded ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++)
        text_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_add(out, quoted ? "\"" : "");
}

static void add_cell(struct text *out, struct value value)
{
    if (value.kind == VALUE_TEXT) {
        add_text(out, value.text);
    } else if (value.kind == VALUE_LIST) {
        LOCAL_TEXT(joined);
        FOR_EACH (item, value.list) {
            text_add_item(&joined, " ", value_text(*item));
            if (item->kind != VALUE_TEXT)
                text_add_value(&joined, *item, false);
        }
        add_text(out, text_get(&joined));
    } else if (value.kind != VALUE_NULL && value.kind != VALUE_MAP) {
        text_add_value(out, value, false);
    }
}

void csv_add_heading(struct text *out, struct strings columns)
{
    FOR_EACH (column, columns)
        text_addf(out, "%s%s", column == columns.items ? "" : ",", *column);
    text_add(out, "\r\n");
}

void csv_add_line(struct text *out, const struct value *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(out, i ? "," : "");
        add_cell(out, cells[i]);
    }
    text_add(out, "\r\n");
}

void csv_add_row(struct text *out, struct strings columns, struct map row)
{
    struct value *cells = xcalloc(columns.count, sizeof *cells);
    for (size_t i = 0; i < columns.count; i++)
        cells[i] = map_get(row, columns.items[i]);
    csv_add_line(out, cells, columns.count);
    free(cells);
}
