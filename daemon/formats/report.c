#include "formats/report.h"

#include "analysis/groups.h"
#include "base/assets.h"

#define MARKUP "\\`*_[]<>|&~"

static void add_html_text(struct text *out, const char *string)
{
    LOCAL_TEXT(printable);
    text_add_printable(&printable, string ? string : "");
    for (const char *at = text_get(&printable); *at; at++)
        if (*at == '<' || *at == '>' || *at == '&' || *at == '"')
            text_addf(out, "&#%d;", *at);
        else
            text_append(out, at, 1);
}

void report_add_text(struct report report, const char *text)
{
    if (report.style == REPORT_HTML)
        add_html_text(report.out, text);
    else
        text_add_escaped(report.out, text, report.style == REPORT_MARKDOWN ? MARKUP : "");
}

static void add_markup(struct report report, const char *markdown, const char *html)
{
    text_add(report.out, report.style == REPORT_HTML       ? html
                         : report.style == REPORT_MARKDOWN ? markdown
                                                           : "");
}

static void add_line(struct report report, const char *markdown, const char *opening,
                     const char *text, const char *closing)
{
    add_markup(report, markdown, opening);
    report_add_text(report, text);
    add_markup(report, "", closing);
    text_add(report.out, "\n");
}

void report_begin(struct report report, const char *title)
{
    if (report.style != REPORT_HTML)
        return;
    const struct asset *style = asset_find("web/styles/report.css");
    text_add(report.out,
             "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"" REPORT_POLICY "\">\n");
    add_line(report, "", "<title>", title, "</title>");
    text_addf(report.out, "<style>\n%.*s</style>\n<main>\n", (int)style->length, style->data);
}

void report_end(struct report report)
{
    add_markup(report, "",
               "</main>\n<footer>Made by benchd " PACKAGE_VERSION ".</footer>\n</html>\n");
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
    if (level == 1)
        add_line(report, "## ", "<h1>", text, "</h1>");
    else
        add_line(report, "### ", "<h2>", text, "</h2>");
    if (report.style == REPORT_MARKDOWN)
        report_gap(report);
}

void report_answer(struct report report, const char *text)
{
    /* Markdown has the marker of a list here too, so that the text cannot begin a heading. */
    add_line(report, "- ", "<p class=\"answer\">", text, "</p>");
}

void report_line(struct report report, const char *format, ...)
{
    LOCAL_TEXT(line);
    TEXT_ADD_FORMATTED(&line, format);
    add_line(report, "- ", "<p>", text_get(&line), "</p>");
}

void report_line_with_link(struct report report, const char *start, const char *text,
                           const char *url)
{
    add_markup(report, "- ", "<p>");
    report_add_text(report, start);
    if (url && report.style == REPORT_HTML) {
        text_add(report.out, "<a rel=\"noreferrer\" href=\"");
        report_add_text(report, url);
    }
    if (url)
        add_markup(report, "[", "\">");
    report_add_text(report, text);
    if (url && report.style != REPORT_HTML)
        text_addf(report.out, report.style == REPORT_MARKDOWN ? "](<%s>)" : " (%s)", url);
    add_markup(report, "", url ? "</a></p>" : "</p>");
    text_add(report.out, "\n");
}

void report_lines(struct report report, const char *prefix, struct strings lines)
{
    LOCAL_ARENA(scratch);
    lines = strings_without_repeats(&scratch, lines);
    FOR_EACH (line, lines)
        report_line(report, "%s%s", prefix, *line);
}

void report_verbatim(struct report report, struct strings lines)
{
    report_gap(report);
    add_markup(report, "", "<pre>");
    FOR_EACH (line, lines) {
        /* Indented so far below an item of a list, it is plain text in Markdown too. */
        text_add(report.out, report.style == REPORT_HTML ? "" : "      ");
        (report.style == REPORT_HTML ? add_html_text : text_add_printable)(report.out, *line);
        text_add(report.out, "\n");
    }
    add_markup(report, "", "</pre>\n");
    report_gap(report);
}

static void add_markdown_table(struct report report, const struct table *table)
{
    for (size_t i = 0; i < table->cells.count; i++) {
        text_add(report.out, "| ");
        report_add_text(report, table->cells.items[i]);
        text_add(report.out, (i + 1) % table->columns ? " " : " |\n");
        if (i + 1 != table->columns)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            text_add(report.out, table->alignments[column] == 'r' ? "|---:" : "|---");
        text_add(report.out, "|\n");
    }
}

/* The first column, and those from `from` up to `to`. HTML closes cells and rows by itself. */
static void add_html_columns(struct report report, const struct table *table, size_t from,
                             size_t to)
{
    text_add(report.out, "<div class=\"table\" tabindex=\"0\"><table><thead>");
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % table->columns;
        if (column && (column < from || column >= to))
            continue;
        text_addf(report.out, "%s%s<%s%s>", i == table->columns ? "<tbody>" : "",
                  column ? "" : "\n<tr>", i < table->columns ? "th" : "td",
                  table->alignments[column] == 'r' ? " class=\"number\"" : "");
        report_add_text(report, table->cells.items[i]);
    }
    text_add(report.out, "\n</table></div>\n");
}

/* A table that is too wide for paper becomes several. */
static void add_html_table(struct report report, const struct table *table)
{
    enum { MAX_COLUMNS = 10, COLUMNS_OF_A_PART = 5 };
    size_t step = table->columns > MAX_COLUMNS ? COLUMNS_OF_A_PART : table->columns;
    for (size_t from = 1; from == 1 || from < table->columns; from += step)
        add_html_columns(report, table, from, from + step);
}

void report_table(struct report report, struct table *table)
{
    if (report.style == REPORT_PLAIN) {
        table_finish(table, report.out);
        return;
    }
    (report.style == REPORT_HTML ? add_html_table : add_markdown_table)(report, table);
    arena_fini(&table->arena);
}
