/* Google Benchmark's --benchmark_format=csv. Its columns are the members of its JSON, so each row
 * becomes an object for the reader of that. */
#include "imports/csv.h"
#include "imports/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_LINES_BEFORE = 200, MAX_CELLS = 2000000, MAX_NOTES = 50 };

static bool is_heading(struct strings cells)
{
    return string_is(csv_cell(cells, 0), "name") && strings_has(cells, "real_time") &&
           strings_has(cells, "cpu_time");
}

static json_t *value_of(const char *column, const char *cell)
{
    static const char *const texts[] = {"name", "time_unit", "label", "error_message", NULL};
    if (string_is(column, "error_occurred"))
        return json_boolean(strcasecmp(cell, "true") == 0);
    if (choice_find(texts, column) >= 0)
        return json_printable(cell);
    /* The tool never groups thousands, so a comma is a spreadsheet's decimal mark. */
    const char *rest = "";
    double number = csv_number(cell, strchr(cell, ',') ? ',' : '.', &rest);
    return isnan(number) || *rest ? json_null() : json_real(number);
}

static json_t *entry_of(struct strings heading, struct strings cells)
{
    json_t *entry = json_object();
    for (size_t i = 0; i < cells.count; i++)
        if (*cells.items[i])
            json_object_set_new(entry, heading.items[i],
                                value_of(heading.items[i], cells.items[i]));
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

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct csv csv = csv_find_heading(text, MAX_LINES_BEFORE, is_heading);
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
            json_array_append_new(entries, entry_of(heading, cells));
            LIST_ADD(reading->arena, &reading->object_lines, (int64_t)csv.line);
        } else if (cells.count && reading->notes.count < MAX_NOTES) {
            strings_add_note(reading->arena, &reading->notes, "beside the table: %.500s",
                             strings_join(&arena, cells, ","));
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
