#include "formats/csv.h"

#include <string.h>

static void add_text(struct text *out, const char *text)
{
    /* A spreadsheet would take text that starts so for a formula. */
    const char *first = text + strspn(text, " ");
    bool guarded = *first && strchr("=+-@\t\r", *first);
    bool quoted = guarded || strpbrk(text, ",;\t\"\r\n");
    text_add(out, guarded ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++)
        text_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_add(out, quoted ? "\"" : "");
}

static void add_cell(struct text *out, const json_t *value)
{
    if (json_is_string(value)) {
        add_text(out, json_string_value(value));
    } else if (json_is_array(value)) {
        struct text joined = {0};
        FOR_EACH_ITEM (item, i, value) {
            text_add_item(&joined, " ", json_string_value(item));
            if (!json_is_string(item))
                text_add_json(&joined, item, JSON_COMPACT);
        }
        add_text(out, text_get(&joined));
        text_fini(&joined);
    } else if (json_is_number(value) || json_is_boolean(value)) {
        text_add_json(out, value, JSON_COMPACT);
    }
}

void csv_write(struct text *out, const char *columns, const json_t *rows)
{
    json_t *names = json_words(columns);
    text_add_joined(out, names, ",");
    text_add(out, "\r\n");
    json_decref(names);
    csv_write_rows(out, columns, rows);
}

void csv_write_rows(struct text *out, const char *columns, const json_t *rows)
{
    json_t *names = json_words(columns);
    FOR_EACH_ITEM (row, i, rows) {
        FOR_EACH_ITEM (name, j, names) {
            text_add(out, j ? "," : "");
            add_cell(out, json_object_get(row, json_string_value(name)));
        }
        text_add(out, "\r\n");
    }
    json_decref(names);
}
