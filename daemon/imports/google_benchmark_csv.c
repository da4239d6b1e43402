/* Google Benchmark's --benchmark_format=csv. Its columns are the members of its JSON, so each row
 * becomes an object for the reader of that. */
#include "imports/csv.h"
#include "imports/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_LINES_BEFORE = 200, MAX_CELLS = 2000000 };

static bool is_heading(struct strings cells)
{
    return strings_has(cells, "name") && strings_has(cells, "real_time") &&
           strings_has(cells, "cpu_time");
}

static json_t *value_of(const char *column, const char *cell, char decimal_mark)
{
    static const char *const texts[] = {"name", "time_unit", "label", "error_message", NULL};
    if (string_is(column, "error_occurred"))
        return json_boolean(strcasecmp(cell, "true") == 0);
    if (choice_find(texts, column) >= 0)
        return json_printable(cell);
    const char *rest = "";
    double number = csv_number(cell, decimal_mark, &rest);
    return isnan(number) || *rest ? json_null() : json_real(number);
}

static json_t *entry_of(struct strings heading, struct strings cells, char decimal_mark)
{
    json_t *entry = json_object();
    for (size_t i = 0; i < cells.count; i++)
        if (*cells.items[i])
            json_object_set_new(entry, heading.items[i],
                                value_of(heading.items[i], cells.items[i], decimal_mark));
    const char *message = json_get_text(entry, "error_message");
    if (message && !json_is_true(json_object_get(entry, "error_occurred"))) {
        json_set_text(entry, "skip_message", message);
        json_object_set_new(entry, "skipped", json_true());
    }
    return entry;
}

/* With --benchmark_out, the lines before the heading describe the machine. */
static json_t *context_of(const char *text, const char *end)
{
    LOCAL_ARENA(scratch);
    json_t *context = json_object();
    for (char *rest = arena_printf(&scratch, "%.*s", (int)(end - text), text); rest;) {
        char *line = strsep(&rest, "\n");
        struct timestamp time;
        if (*line && !timestamp_parse(line, &time))
            json_set_text(context, "date", line);
        if (string_starts_with(line, "Run on ("))
            json_object_set_new(context, "num_cpus",
                                json_real(strtod(strchr(line, '(') + 1, NULL)));
        if (strstr(line, "Library was built as DEBUG"))
            json_set_text(context, "library_build_type", "debug");
        if (strstr(line, "CPU scaling is enabled"))
            json_object_set_new(context, "cpu_scaling_enabled", json_true());
    }
    return context;
}

/* The tool writes points, but a spreadsheet may have saved the file again. */
static char find_decimal_mark(struct csv csv)
{
    LOCAL_ARENA(scratch);
    struct strings heading;
    struct strings cells;
    csv_read_row(&scratch, &csv, &heading);
    for (int rows = 0; rows < MAX_LINES_BEFORE && csv_read_row(&scratch, &csv, &cells); rows++)
        for (size_t i = 0; i < heading.count && i < cells.count; i++)
            if (string_ends_with(heading.items[i], "_time") && csv_decimal_mark(cells.items[i]))
                return csv_decimal_mark(cells.items[i]);
    return csv.separator == ';' ? ',' : '.';
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct csv csv = csv_find_heading(text, MAX_LINES_BEFORE, is_heading);
    char decimal_mark = reading->options.decimal_mark;
    if (!decimal_mark)
        decimal_mark = find_decimal_mark(csv);
    json_t *entries = json_array();
    reading->json =
        json_pack("{s:o, s:o}", "context", context_of(text, csv.at), "benchmarks", entries);
    LIST_ADD(reading->arena, &reading->object_lines, 1);
    LIST_ADD(reading->arena, &reading->object_lines, 1);
    struct strings heading = {0};
    struct strings cells;
    for (size_t total = 0; csv_read_row(&arena, &csv, &cells);) {
        if ((total += cells.capacity + 1) > MAX_CELLS)
            return error_set(reading->error, ERROR_TOO_LARGE,
                             "The file has too many cells; split it.");
        if (is_heading(cells)) {
            heading = cells;
        } else if (csv.flaw || cells.count > heading.count) {
            return reading_refuse_line(
                reading, csv.line, csv.flaw ? csv.flaw : "the row has more cells than the heading");
        } else if (cells.count > 3) {
            json_array_append_new(entries, entry_of(heading, cells, decimal_mark));
            LIST_ADD(reading->arena, &reading->object_lines, (int64_t)csv.line);
        } else if (cells.count) {
            reading_note_other_line(reading, "beside the table", strings_join(&arena, cells, ","));
        }
    }
    return google_benchmark_tool.read_json(reading, reading->json);
}

static bool recognise(const char *text)
{
    return strstr(text, "real_time") && csv_find_heading(text, MAX_LINES_BEFORE, is_heading).at;
}

const struct tool google_benchmark_csv_tool = {
    .name = "google-benchmark", .recognise = recognise, .read_text = read_text};
