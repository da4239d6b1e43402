/* A page of headings, lines and tables, written either for a terminal or as Markdown with GitHub's
 * tables. Whatever goes in is text, and cannot become markup or steer the terminal. */
#pragma once

#include "formats/table.h"

struct report {
    struct text *out;
    bool markdown;
};

/* Level 1 is the report's own. */
void report_heading(struct report report, int level, const char *text);
/* Adds a blank line, unless the report is empty or ends with one. */
void report_gap(struct report report);
void report_line(struct report report, const char *format, ...) PRINTF_LIKE(2, 3);
/* A line that is in the list several times is written once. */
void report_lines(struct report report, const char *prefix, struct strings lines);
/* Writes the table and releases it. */
void report_table(struct report report, struct table *table);
