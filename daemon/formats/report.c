#include "formats/report.h"

#include "formats/markdown.h"

static void add_line(struct report report, const char *markup, const char *text)
{
    struct text printable = {0};
    text_add_printable(&printable, text ? text : "");
    text_add(report.out, report.markdown ? markup : "");
    (report.markdown ? markdown_add_text : text_add)(report.out, text_get(&printable));
    text_add(report.out, "\n");
    text_fini(&printable);
}

void report_gap(struct report report)
{
    if (report.out->length &&
        !string_ends_with(report.out->data + report.out->length - (report.out->length > 1 ? 2 : 1),
                          "\n\n"))
        text_add(report.out, "\n");
}

void report_heading(struct report report, int level, const char *text)
{
    report_gap(report);
    add_line(report, level == 1 ? "## " : "### ", text);
    if (report.markdown)
        report_gap(report);
}

void report_line(struct report report, const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&line, format, arguments);
    va_end(arguments);
    add_line(report, "- ", text_get(&line));
    text_fini(&line);
}

void report_lines(struct report report, const char *prefix, const json_t *lines)
{
    FOR_EACH_ITEM (line, i, lines)
        report_line(report, "%s%s", prefix, json_string_value(line));
}

void report_table(struct report report, struct table *table)
{
    (report.markdown ? markdown_finish_table : table_finish)(table, report.out);
}
