#include "formats/markdown.h"

#include <string.h>

void markdown_add_text(struct text *out, const char *text)
{
    for (; *text; text++) {
        text_add(out, strchr("\\`*_[]<>|&~", *text) ? "\\" : "");
        text_append(out, text, 1);
    }
}

void markdown_finish_table(struct table *table, struct text *out)
{
    for (size_t i = 0; i < table->cells.count; i++) {
        text_add(out, "| ");
        markdown_add_text(out, table->cells.items[i]);
        text_add(out, (i + 1) % table->columns ? " " : " |\n");
        if (i + 1 != table->columns)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            text_add(out, table->alignments[column] == 'r' ? "|---:" : "|---");
        text_add(out, "|\n");
    }
    arena_fini(&table->arena);
}

void markdown_add_remarks(struct text *out, const json_t *remarks, bool markdown)
{
    FOR_EACH_ITEM (remark, i, remarks) {
        text_add(out, i ? "" : "\n");
        text_add(out, markdown ? "- " : "");
        (markdown ? markdown_add_text : text_add)(out, json_string_value(remark));
        text_add(out, "\n");
    }
}
