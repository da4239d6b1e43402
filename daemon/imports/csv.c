#include "imports/csv.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { MAX_CELLS = 20000, LONGEST_HEADING = 100000, LONGEST_NUMBER = 100 };

static void read_quoted(struct csv *csv, struct text *cell)
{
    for (csv->at++; *csv->at; csv->at++) {
        if (*csv->at == '"' && *++csv->at != '"')
            return;
        csv->next_line += *csv->at == '\n';
        text_append(cell, csv->at, 1);
    }
    csv->flaw = "a quotation mark opens a cell, and none closes it";
}

bool csv_read_row(struct arena *arena, struct csv *csv, struct strings *cells)
{
    *cells = (struct strings){0};
    if (!*csv->at)
        return false;
    csv->line = csv->next_line++;
    csv->flaw = NULL;
    do {
        struct text cell = {0};
        csv->at += strspn(csv->at, " ");
        if (*csv->at == '"')
            read_quoted(csv, &cell);
        size_t length = strcspn(csv->at, (char[]){csv->separator, '\n', 0});
        text_append(&cell, csv->at, length);
        csv->at += length;
        if (cells->count < MAX_CELLS)
            LIST_ADD(arena, cells, string_trim(arena_take_text(arena, &cell)));
        else
            csv->flaw = "the row has too many cells";
        text_fini(&cell);
    } while (*csv->at && *csv->at++ != '\n');
    csv->width = cells->count;
    while (cells->count && !*cells->items[cells->count - 1])
        cells->count--;
    return true;
}

const char *csv_cell(struct strings cells, int column)
{
    return column >= 0 && (size_t)column < cells.count ? cells.items[column] : "";
}

struct csv csv_find_heading(const char *text, size_t max_lines, bool (*is_heading)(struct strings))
{
    const char *named = text + (*text == '"');
    bool names_one = strncasecmp(named, "sep=", 4) == 0 && named[4];
    const char *separators = names_one ? (char[]){named[4], 0} : ",;\t|";
    for (size_t line = 1; *text && line <= max_lines; line++) {
        size_t length = strcspn(text, "\n");
        for (const char *separator = separators; *separator && length < LONGEST_HEADING;
             separator++) {
            LOCAL_ARENA(scratch);
            struct csv one = {arena_printf(&scratch, "%.*s", (int)length, text),
                              .separator = *separator};
            struct strings cells;
            if (csv_read_row(&scratch, &one, &cells) && is_heading(cells))
                return (struct csv){text, *separator, .next_line = line};
        }
        text += length + (text[length] == '\n');
    }
    return (struct csv){0};
}

static size_t length_of_sign(const char *text)
{
    return string_starts_with(text, MINUS_SIGN) ? strlen(MINUS_SIGN) : *text == '-' || *text == '+';
}

char csv_decimal_mark(const char *text)
{
    text += length_of_sign(text);
    size_t length = strspn(text, DIGITS ".,");
    size_t first = strspn(text, DIGITS);
    /* Blanks or apostrophes keep the thousands apart, so a mark after them is the decimal one. */
    if (first == length) {
        const char *mark = first ? strpbrk(text, ".,") : NULL;
        return (char)(mark && isdigit((unsigned char)mark[-1]) ? *mark : 0);
    }
    size_t last = length - 1;
    while (isdigit((unsigned char)text[last]))
        last--;
    if (first != last && text[first] == text[last])
        return text[last] == ',' ? '.' : ',';
    bool has_exponent = tolower((unsigned char)text[length]) == 'e';
    bool may_group = first == last && first >= 1 && first <= 3 && *text != '0' &&
                     length - last == 4 && !has_exponent;
    return (char)(may_group ? 0 : text[last]);
}

/* The length of a mark between thousands. India groups all but the last three digits by two. */
static size_t length_of_group_mark(const char *at, char decimal_mark)
{
    const char *const marks[] = {
        decimal_mark == ',' ? "." : ",", " ", "'", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        size_t digits = string_starts_with(at, marks[i]) ? strspn(at + length, DIGITS) : 0;
        if (digits == 3 || (digits == 2 && *at == ',' && at[3] == ','))
            return length;
    }
    return 0;
}

double csv_number(const char *text, char decimal_mark, const char **rest)
{
    char plain[LONGEST_NUMBER + 2];
    size_t sign = length_of_sign(text);
    size_t length = 0;
    plain[length++] = sign && *text != '+' ? '-' : '+';
    const char *at = text + sign;
    for (; length < LONGEST_NUMBER; at++) {
        at += length > 1 ? length_of_group_mark(at, decimal_mark) : 0;
        if (!isdigit((unsigned char)*at))
            break;
        plain[length++] = *at;
    }
    size_t whole = length;
    for (size_t i = 0; at[i] && length < LONGEST_NUMBER; i++) {
        bool is_mark = i == 0 && *at == decimal_mark;
        if (!is_mark && !strchr(DIGITS "eE+-", at[i]))
            break;
        plain[length++] = (char)(is_mark ? '.' : at[i]);
    }
    plain[length] = '\0';
    char *end;
    double number = strtod(plain, &end);
    if (end < plain + whole || end == plain || !isfinite(number))
        return NAN;
    *rest = at + (end - plain) - whole;
    return number;
}
