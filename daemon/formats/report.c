#include "formats/report.h"

#include "analysis/groups.h"

#include <string.h>

/* Escapes whatever would be read as markup. */
static void markdown_add_text(struct text *out, const char *text)
{
    for (; *text; text++) {
        text_add(out, strchr("\\`*_[]<>|&~", *text) ? "\\" : "");
        text_append(out, text, 1);
    }
}

static void markdown_finish_table(struct table *table, struct text *out)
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

static void add_line(struct report report, const char *markup, const char *text)
{
    LOCAL_TEXT(printable);
    text_add_printable(&printable, text ? text : "");
    text_add(report.out, report.markdown ? markup : "");
    (report.markdown ? markdown_add_text : text_add)(report.out, text_get(&printable));
    text_add(report.out, "\n");
}

void report_gap(struct report report)
{
    size_t length = report.out->length;
    if (length > 1 && !string_is(report.out->data + length - 2, "\n\n"))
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
    LOCAL_TEXT(line);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&line, format, arguments);
    va_end(arguments);
    add_line(report, "- ", text_get(&line));
}

void report_lines(struct report report, const char *prefix, struct strings lines)
{
    LOCAL_ARENA(scratch);
    lines = strings_without_repeats(&scratch, lines);
    FOR_EACH (line, lines)
        report_line(report, "%s%s", prefix, *line);
}

void report_table(struct report report, struct table *table)
{
    (report.markdown ? markdown_finish_table : table_finish)(table, report.out);
}
