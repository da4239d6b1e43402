/* A table of name, value and unit, as a spreadsheet saves it. Rows of one name are its samples. */
#include "imports/csv.h"
#include "imports/figure.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_TITLE_LINES = 20, MAX_COLUMNS = 100, MAX_ROWS = 200000 };

enum role { NAME, VALUE, UNIT, BETTER, ROLE_COUNT, REMARK = ROLE_COUNT, UNKNOWN };

static const char *const headings[] = {
    [NAME] = "name benchmark benchmark_name test test_name case",
    [VALUE] = "value result",
    [UNIT] = "unit units",
    [BETTER] = "better direction",
    /* These may differ between the samples of one benchmark. */
    [REMARK] = ("# no id index row run sample iteration repetition trial round note notes comment "
                "comments remark remarks extra range"),
};
static const char no_values[] = "- na n/a #n/a nan null none";

struct table {
    struct reading *reading;
    struct csv csv;
    struct strings heading; /* empty if the file has none */
    int columns[ROLE_COUNT];
    const char *unit; /* from a heading such as "Value (ms)" */
    char decimal_mark;
    struct integers unknown_columns;
    struct index first_rows; /* by name */
    struct index lower_names;
};

static bool is_one_of(const char *words, const char *cell, size_t length)
{
    LOCAL_ARENA(scratch);
    char *word = string_trim(string_lower(arena_printf(&scratch, "%.*s", (int)length, cell)));
    for (char *blank; (blank = strchr(word, ' '));)
        *blank = '_';
    return strings_has(strings_from_words(&scratch, words), word);
}

static enum role role_of(const char *cell)
{
    size_t length = strcspn(cell, "([");
    for (enum role role = 0; role < UNKNOWN && length < 40; role++)
        if (!*cell || is_one_of(headings[role], cell, length))
            return *cell ? role : REMARK;
    return UNKNOWN;
}

static bool is_heading(struct strings cells)
{
    unsigned found = 0;
    for (size_t i = 0; i < cells.count && cells.count <= MAX_COLUMNS; i++)
        found |= 1U << role_of(cells.items[i]);
    return found & 1U << NAME && found & 1U << VALUE;
}

static bool is_bare_row(struct strings cells)
{
    const char *rest = NULL;
    const char *value = csv_cell(cells, VALUE);
    const char *unit = csv_cell(cells, UNIT);
    return cells.count == 3 && !strchr("{[", *cells.items[NAME]) &&
           !isnan(csv_number(value, csv_decimal_mark(value) == ',' ? ',' : '.', &rest)) && !*rest &&
           !strpbrk(unit, " 0123456789");
}

static struct csv find_start(const char *text)
{
    struct csv csv = csv_find_heading(text, MAX_TITLE_LINES, is_heading);
    return csv.at ? csv : csv_find_heading(text, 1, is_bare_row);
}

PRINTF_LIKE(2, 3) static int refuse(const struct table *table, const char *format, ...)
{
    LOCAL_TEXT(cause);
    TEXT_ADD_FORMATTED(&cause, format);
    return error_set(table->reading->error, ERROR_INVALID, "Line %zu, read as a CSV table: %s.",
                     table->csv.line, text_get(&cause));
}

static int read_heading(struct arena *arena, struct table *table)
{
    struct csv start = table->csv;
    csv_read_row(arena, &table->csv, &table->heading);
    for (int role = 0; role < ROLE_COUNT; role++)
        table->columns[role] = role < BETTER && !is_heading(table->heading) ? role : -1;
    if (!is_heading(table->heading)) {
        table->csv = start;
        table->heading.count = 0;
    }
    struct strings unread = {0};
    for (int column = 0; (size_t)column < table->heading.count; column++) {
        const char *cell = table->heading.items[column];
        enum role role = role_of(cell);
        if (role < ROLE_COUNT && table->columns[role] >= 0)
            return refuse(table, "\"%.40s\" and \"%.40s\" head the same thing; rename one",
                          table->heading.items[table->columns[role]], cell);
        if (role < ROLE_COUNT)
            table->columns[role] = column;
        else if (*cell)
            LIST_ADD(arena, &unread, cell);
        if (role == UNKNOWN)
            LIST_ADD(arena, &table->unknown_columns, column);
    }
    if (unread.count)
        strings_add_note(table->reading->arena, &table->reading->notes,
                         "these columns are not read: %.500s", strings_join(arena, unread, ", "));
    const char *bracket = strpbrk(csv_cell(table->heading, table->columns[VALUE]), "([");
    table->unit =
        bracket ? arena_printf(arena, "%.*s", (int)strcspn(bracket + 1, ")]"), bracket + 1) : "";
    return 0;
}

/* All values have one decimal mark, so any that shows it settles 1,234. */
static int find_decimal_mark(struct table *table)
{
    const struct csv start = table->csv;
    const char given = table->reading->options.decimal_mark;
    char usual = (char)(start.separator == ';' ? ',' : '.');
    struct short_text doubtful = {0};
    size_t doubtful_line = 0;
    size_t shown_on = 0;
    for (size_t rows = 0;; rows++) {
        LOCAL_ARENA(scratch);
        struct strings cells;
        if (!csv_read_row(&scratch, &table->csv, &cells))
            break;
        if (rows > MAX_ROWS)
            return error_set(table->reading->error, ERROR_TOO_LARGE,
                             "The file has more than the limit of %d rows; split it.", MAX_ROWS);
        const char *value = csv_cell(cells, table->columns[VALUE]);
        char mark = csv_decimal_mark(value);
        if (mark && shown_on && mark != table->decimal_mark && !given)
            return refuse(table,
                          "\"%.40s\" has another decimal mark than line %zu; use one throughout",
                          value, shown_on);
        if (mark) {
            table->decimal_mark = mark;
            shown_on = table->csv.line;
        } else if (!doubtful_line && isdigit((unsigned char)value[*value == '-']) &&
                   strchr(value, usual == ',' ? '.' : ',')) {
            doubtful = short_printf("%s", value);
            doubtful_line = table->csv.line;
        }
    }
    table->csv = start;
    table->csv.line = doubtful_line;
    if (given || !shown_on)
        table->decimal_mark = (char)(given ? given : usual);
    if (given || shown_on || !doubtful_line)
        return 0;
    return refuse(table,
                  "\"%s\" may have a decimal mark or a thousands separator, and no other value "
                  "shows which; add decimal=point or decimal=comma",
                  doubtful.text);
}

/* Rows that differ in a setting such as "threads" are no samples of one thing. */
static int check_samples_agree(struct table *table, struct strings cells, const char *unit)
{
    struct arena *arena = table->reading->arena;
    const char *name = csv_cell(cells, table->columns[NAME]);
    struct strings *first = index_get(&table->first_rows, name);
    if (!first) {
        first = ARENA_NEW(arena, struct strings, 1);
        LIST_ADD(arena, first, arena_strdup(arena, unit));
        FOR_EACH (column, table->unknown_columns)
            if ((size_t)*column < cells.count)
                LIST_ADD(arena, first, arena_strdup(arena, cells.items[*column]));
        index_set(arena, &table->first_rows, arena_strdup(arena, name), first);
        const char *lower = string_lower(arena_strdup(arena, name));
        if (index_get(&table->lower_names, lower))
            strings_add_once(
                arena, &table->reading->notes,
                "names that differ only in their case are taken as different benchmarks");
        index_set(arena, &table->lower_names, lower, first);
    }
    if (!*unit != !*first->items[0])
        return refuse(table, "\"%.80s\" has a unit in some rows and none in others", name);
    for (size_t i = 0; i < table->unknown_columns.count; i++) {
        int column = (int)table->unknown_columns.items[i];
        if ((size_t)column >= cells.count && i + 1 >= first->count)
            break;
        if (!string_is(csv_cell(cells, column), csv_cell(*first, (int)i + 1)))
            return refuse(
                table,
                "the rows of \"%.80s\" differ in the column \"%.40s\", so they may not be "
                "samples of one thing; put it into the name, or delete the column",
                name, table->heading.items[column]);
    }
    return 0;
}

static int read_better(const struct table *table, const char *cell, enum better *better)
{
    size_t length = strcspn(cell, " _-");
    *better = is_one_of("lower less smaller", cell, length)          ? BETTER_LOWER
              : is_one_of("higher more bigger larger", cell, length) ? BETTER_HIGHER
                                                                     : BETTER_UNKNOWN;
    return *better || !*cell ? 0 : refuse(table, "\"%.40s\" is neither lower nor higher", cell);
}

static int read_row(struct table *table, struct strings cells)
{
    const char *name = csv_cell(cells, table->columns[NAME]);
    const char *value = csv_cell(cells, table->columns[VALUE]);
    const char *unit = csv_cell(cells, table->columns[UNIT]);
    if (table->csv.flaw)
        return refuse(table, "%s", table->csv.flaw);
    if (!cells.count || (role_of(value) == VALUE && is_heading(cells)))
        return 0;
    /* A footnote or a comment. */
    if (table->csv.width == 1) {
        reading_note_other_line(table->reading, "beside the table", cells.items[0]);
        return 0;
    }
    if (cells.count > (table->heading.count ? table->heading.count : 3) ||
        (*unit && !unit[strspn(unit, "0123456789.")]))
        return refuse(table,
                      "the row has more cells than the heading, or a number for its unit; "
                      "put a name or a number that has \"%c\" in quotes",
                      table->csv.separator);
    FOR_EACH (cell, cells)
        if (!utf8_is_valid(*cell, strlen(*cell)))
            return refuse(table, "this is not UTF-8 text; save the file as CSV UTF-8");
    if (!*name)
        return refuse(table, "the row has no name");
    struct draft *draft = reading_find_run(table->reading, name, name);
    if (!draft)
        return -1;
    struct given_figure figure = {.is_sample = true, .value = NAN};
    if (!*value || is_one_of(no_values, value, strlen(value)))
        return draft_add_given_at(table->reading, draft, figure, table->csv.line);
    const char *rest = "";
    figure.value = csv_number(value, table->decimal_mark, &rest);
    rest += strspn(rest, " ");
    unit = *unit ? unit : table->unit;
    bool is_unit =
        *unit ? string_is(rest, unit) : string_is(rest, "%") || !isnan(unit_in_nanoseconds(rest));
    if (isnan(figure.value) || (*rest && !is_unit))
        return refuse(table, "\"%.40s\" is no number such as 1%c5", value, table->decimal_mark);
    figure.unit = *unit ? unit : rest;
    return read_better(table, csv_cell(cells, table->columns[BETTER]), &figure.better) ||
                   check_samples_agree(table, cells, figure.unit) ||
                   draft_add_given_at(table->reading, draft, figure, table->csv.line)
               ? -1
               : 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct table table = {reading, .csv = find_start(text)};
    if (read_heading(&arena, &table) || find_decimal_mark(&table))
        return -1;
    for (;;) {
        LOCAL_ARENA(scratch);
        struct strings cells;
        if (!csv_read_row(&scratch, &table.csv, &cells))
            return 0;
        if (read_row(&table, cells))
            return -1;
    }
}

static bool recognise(const char *text)
{
    return find_start(text).at;
}

const struct tool plain_csv_tool = {
    .name = "csv", .recognise = recognise, .read_text = read_text, .takes_better = true};
