/* elbencho's --csvfile and --jsonfile. Both have a line for each phase, and grow with each start.
 */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/csv.h"
#include "imports/elbencho.h"
#include "os/secret.h"

#include <math.h>
#include <string.h>

enum { MAX_LINES_BEFORE = 20 };

static const char *const csv_columns[] = {"[first]", "[last]"};
static const char *const json_columns[] = {"first_done", "last_done"};
static const char *const csv_figures[] = {"entries/s", "IOPS", "MiB/s", "entries", "MiB"};
static const char *const json_figures[] = {"entries/s", "iops", "bytes/s", "entries", "bytes"};

/* The first versions of the CSV have no command. */
static const char *const csv_settings[][2] = {{"label", "label"},      {"threads", "threads"},
                                              {"dirs", "dirs"},        {"files", "files"},
                                              {"file size", "size"},   {"block size", "block"},
                                              {"IO depth", "iodepth"}, {"direct IO", "direct"},
                                              {"random", "random"},    {"hosts", "hosts"}};

struct lines {
    struct reading *reading;
    struct short_text previous;
    char series[100];
};

/* Each word is in quotes, and the CSV has spaces where a word had commas. */
static struct strings command_of(struct arena *arena, const char *given)
{
    char *command = arena_strdup(arena, given ? given : "");
    bool is_quoted = false;
    for (char *at = command; *at; at++) {
        is_quoted ^= *at == '"';
        if (is_quoted && *at == ' ')
            *at = ',';
    }
    return report_words(arena, command);
}

static int add_phase(struct lines *lines, struct arena *arena, struct elbencho_phase *phase)
{
    const char *options = phase->command.count ? strings_join(arena, phase->command, " ")
                          : phase->settings    ? phase->settings
                                               : "";
    phase->series = arena_strdup(arena, secret_digest(options).text);
    if (!string_is(phase->series, lines->series))
        lines->previous = (struct short_text){0};
    snprintf(lines->series, sizeof lines->series, "%s", phase->series);
    return elbencho_add_phase(lines->reading, phase, &lines->previous);
}

struct row {
    struct strings heading;
    struct strings cells;
    const char *flaw;
};

static const char *cell_named(const struct row *row, const char *name)
{
    for (size_t i = 0; i < row->heading.count; i++)
        if (string_is(row->heading.items[i], name))
            return *csv_cell(row->cells, (int)i) ? row->cells.items[i] : NULL;
    return NULL;
}

/* All its figures are whole numbers, so a separator is a spreadsheet's for thousands. */
static double number_named(struct row *row, const char *prefix, const char *name,
                           const char *ending)
{
    const char *cell = cell_named(row, short_printf("%s%s %s", prefix, name, ending).text);
    if (cell && cell[strspn(cell, "0123456789")])
        row->flaw = "a figure is no plain whole number; save it without separators of thousands";
    return report_number(cell);
}

static void read_csv_work(struct arena *arena, struct row *row, const char *prefix,
                          struct elbencho_work *work)
{
    for (size_t i = 0; i < ELBENCHO_FIGURE_COUNT; i++)
        for (size_t j = 0; j < ELBENCHO_COLUMN_COUNT; j++)
            work->figures[i][j] = number_named(row, prefix, csv_figures[i], csv_columns[j]) *
                                  (string_starts_with(csv_figures[i], "MiB") ? (double)MIB : 1);
    static const char *const keys[] = {"min", "avg", "max"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct short_text ending = short_printf("[%s]", keys[i]);
        elbencho_set_latency(arena, &work->io_latency, keys[i],
                             number_named(row, prefix, "IO lat us", ending.text) * MICROSECOND);
        elbencho_set_latency(arena, &work->entry_latency, keys[i],
                             number_named(row, prefix, "Ent lat us", ending.text) * MICROSECOND);
    }
}

static int read_csv_row(struct lines *lines, struct arena *arena, struct row row, size_t line)
{
    struct reading *reading = lines->reading;
    struct elbencho_phase phase = elbencho_phase_of(cell_named(&row, "operation"));
    for (size_t i = 0; i < ELBENCHO_COLUMN_COUNT; i++)
        phase.time_ns[i] = number_named(&row, "", "time ms", csv_columns[i]) * MILLISECOND;
    phase.cpu_percent = number_named(&row, "", "CPU%", "[last]");
    read_csv_work(arena, &row, "", &phase.work);
    read_csv_work(arena, &row, "rwmix read ", &phase.reads);
    phase.command = command_of(arena, cell_named(&row, "command"));
    bool lacks_end = strings_has(row.heading, "command") && !phase.command.count;
    if (row.flaw || !phase.operation || lacks_end || row.cells.count > row.heading.count)
        return reading_refuse_line(reading, line,
                                   row.flaw ? row.flaw : "the row does not fit the heading");
    if (reading_check_time_at(reading, line, "time ms [last]", phase.time_ns[ELBENCHO_LAST]))
        return -1;
    struct strings settings = {0};
    for (size_t i = 0; i < COUNT_OF(csv_settings); i++) {
        const char *value = cell_named(&row, csv_settings[i][0]);
        if (value)
            LIST_ADD(arena, &settings, arena_printf(arena, "%s=%s", csv_settings[i][1], value));
    }
    phase.settings = settings.count ? strings_join(arena, settings, " ") : NULL;
    elbencho_set_time(reading, cell_named(&row, "ISO date"));
    if (!reading->conditions.count)
        reading_set_version(reading, cell_named(&row, "version"));
    return add_phase(lines, arena, &phase);
}

static bool is_heading(struct strings cells)
{
    return cells.count < 200 && strings_has(cells, "operation") &&
           strings_has(cells, "time ms [last]");
}

/* elbencho's last cell is the command with each word in quotes, which is not valid CSV. This puts
 * it in quotes as a whole. A spreadsheet has done that already. */
static char *with_commands_quoted(struct arena *arena, const char *text)
{
    struct text valid = {0};
    for (char *rest = arena_strdup(arena, text); rest;) {
        const char *line = strsep(&rest, "\n");
        const char *command = strrchr(line, ',');
        command = command && command[1] == '"' && command[2] != '"' && strstr(command, "\" ")
                      ? command + 1
                      : line + strlen(line);
        text_append(&valid, line, (size_t)(command - line));
        text_add(&valid, *command ? "\"" : "");
        for (const char *at = command; *at; at++)
            text_append(&valid, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        text_add(&valid, *command ? "\"\n" : "\n");
    }
    return arena_take_text(arena, &valid);
}

static int read_csv(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct lines lines = {.reading = reading};
    struct csv csv =
        csv_find_heading(with_commands_quoted(&arena, text), MAX_LINES_BEFORE, is_heading);
    if (!csv.at)
        return reading_refuse_line(reading, 1, "the heading is not valid CSV");
    struct row row = {0};
    csv_read_row(&arena, &csv, &row.heading);
    while (true) {
        LOCAL_ARENA(scratch);
        if (!csv_read_row(&scratch, &csv, &row.cells))
            return 0;
        row.flaw = csv.flaw;
        if (is_heading(row.cells)) {
            row.heading = (struct strings){0};
            FOR_EACH (cell, row.cells)
                LIST_ADD(&arena, &row.heading, arena_strdup(&arena, *cell));
        } else if (row.cells.count == 1) {
            report_add_note(reading, "beside the table", row.cells.items[0]);
        } else if (row.cells.count && read_csv_row(&lines, &scratch, row, csv.line)) {
            return -1;
        }
    }
}

static void read_json_latency(struct arena *arena, const json_t *given, struct figures *latency)
{
    static const char *const keys[] = {"min", "avg", "max"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        elbencho_set_latency(arena, latency, keys[i],
                             reading_member(given, short_printf("%s_us", keys[i]).text) *
                                 MICROSECOND);
    FOR_EACH_MEMBER (value, percent, json_object_get(given, "percentiles_us"))
        elbencho_set_latency(arena, latency, percent, reading_number(value) * MICROSECOND);
}

/* `part` is the path from each object to the figures: empty, or that of a mix's reads. */
static void read_json_work(struct arena *arena, const json_t *line, const char *part,
                           struct elbencho_work *work)
{
    for (size_t j = 0; j < ELBENCHO_COLUMN_COUNT; j++)
        for (size_t i = 0; i < ELBENCHO_FIGURE_COUNT; i++)
            work->figures[i][j] = reading_member(
                reading_find(json_object_get(line, json_columns[j]), part), json_figures[i]);
    read_json_latency(arena, reading_find(reading_find(line, "last_done>latency>IO"), part),
                      &work->io_latency);
    read_json_latency(arena, reading_find(reading_find(line, "last_done>latency>entries"), part),
                      &work->entry_latency);
}

static int read_json_line(struct lines *lines, const json_t *line)
{
    struct reading *reading = lines->reading;
    LOCAL_ARENA(arena);
    struct elbencho_phase phase = elbencho_phase_of(json_get_text(line, "phase_type"));
    if (!phase.operation)
        return reading_refuse(reading, line, "a phase has no phase_type");
    for (size_t i = 0; i < ELBENCHO_COLUMN_COUNT; i++)
        phase.time_ns[i] =
            reading_member(json_object_get(line, json_columns[i]), "elapsed_time_ms") * MILLISECOND;
    if (reading_check_time(reading, line, "elapsed_time_ms", phase.time_ns[ELBENCHO_LAST]))
        return -1;
    phase.cpu_percent = reading_number(reading_find(line, "last_done>cpu%"));
    read_json_work(&arena, line, "", &phase.work);
    read_json_work(&arena, line, "rwmix_read", &phase.reads);
    const json_t *config = json_object_get(line, "config");
    phase.command = command_of(&arena, json_get_text(config, "command"));
    elbencho_set_time(reading, json_string_value(reading_find(line, "iso_start_date|iso_date")));
    if (!reading->conditions.count)
        reading_set_version(reading, json_get_text(config, "version"));
    return add_phase(lines, &arena, &phase);
}

static int read_json(struct reading *reading, const json_t *file)
{
    struct lines lines = {.reading = reading};
    int failed = read_json_line(&lines, file);
    while (!failed && reading->next_document)
        failed = lenient_json_parse_next(reading) || read_json_line(&lines, reading->json);
    return failed ? -1 : 0;
}

static bool recognise_csv(const char *text)
{
    return strstr(text, "time ms [last]") &&
           csv_find_heading(text, MAX_LINES_BEFORE, is_heading).at;
}

const struct tool elbencho_files_tool = {.name = "elbencho",
                                         .recognise = recognise_csv,
                                         .read_text = read_csv,
                                         .member = "last_done>elapsed_time_ms",
                                         .read_json = read_json,
                                         .has_several_documents = true,
                                         .has_no_iterations = true};
