/* Markdown with GitHub's tables. */
#pragma once

#include "base/json.h"
#include "formats/table.h"

/* Escapes whatever would be read as markup. */
void markdown_add_text(struct text *out, const char *text);
/* Writes the table and releases it. */
void markdown_finish_table(struct table *table, struct text *out);
/* After a blank line: a list, or unless `markdown` plain lines. */
void markdown_add_remarks(struct text *out, const json_t *remarks, bool markdown);
