/* A page of headings, lines and tables: for a terminal, as Markdown with GitHub's tables, or as one
 * file of HTML. Whatever goes in is text, and cannot become markup or steer the terminal. */
#pragma once

#include "formats/table.h"

enum report_style { REPORT_PLAIN, REPORT_MARKDOWN, REPORT_HTML };

struct report {
    struct text *out;
    enum report_style style;
};

/* A report in HTML loads nothing and runs nothing. */
#define REPORT_POLICY                                                                              \
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

/* These two enclose a whole report. Only HTML needs them. */
void report_begin(struct report report, const char *title);
void report_end(struct report report);
/* Level 1 is the report's own. */
void report_heading(struct report report, int level, const char *text);
/* The sentence that the rest supports. */
void report_answer(struct report report, const char *text);
/* Adds a blank line, unless the report is empty or ends with one. */
void report_gap(struct report report);
void report_line(struct report report, const char *format, ...) PRINTF_LIKE(2, 3);
/* A line that ends with a link. Without a `url` that is only its text. */
void report_line_with_link(struct report report, const char *start, const char *text,
                           const char *url);
/* A line that is in the list several times is written once. */
void report_lines(struct report report, const char *prefix, struct strings lines);
/* Lines that keep their spaces, such as a program's output. */
void report_verbatim(struct report report, struct strings lines);
/* Writes the table and releases it. */
void report_table(struct report report, struct table *table);
/* Adds to the present line or element. */
void report_add_text(struct report report, const char *text);
