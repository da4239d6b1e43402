#include "imports/report_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define QUOTES "\"'"

enum { MAX_WORDS = 1000, MAX_NOTES = 50 };

struct strings report_words(struct arena *arena, const char *line)
{
    struct strings words = {0};
    while (*(line += strspn(line, BLANKS)) && words.count < MAX_WORDS) {
        char *word = ARENA_NEW(arena, char, strcspn(line, BLANKS) + 1);
        LIST_ADD(arena, &words, word);
        for (; !strchr(BLANKS, *line); line++)
            if (!strchr(QUOTES, *line))
                *word++ = *line;
    }
    return words;
}

double report_number(const char *word)
{
    char *end = NULL;
    double number = word ? strtod(word, &end) : NAN;
    return word && end != word && !*end && isfinite(number) && number >= 0 ? number : NAN;
}

void report_set_time(struct reading *reading, const char *text)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul",
                                         "Aug", "Sep", "Oct", "Nov", "Dec", NULL};
    if (!text || reading->date == DATE_KNOWN)
        return;
    LOCAL_ARENA(scratch);
    struct strings words = report_words(&scratch, text);
    const char *date = "";
    if (words.count == 5)
        date = arena_printf(&scratch, "%s-%02d-%02.0fT%s", words.items[4],
                            choice_find(months, words.items[1]) + 1, report_number(words.items[2]),
                            words.items[3]);
    reading_set_time(reading, date);
}

void report_add_note(struct reading *reading, const char *label, const char *line)
{
    if (reading->notes.count < MAX_NOTES)
        strings_add_note(reading->arena, &reading->notes, "%s: %.500s", label, line);
    else
        strings_add_once(reading->arena, &reading->notes, "(and more)");
}

bool report_is_error(const char *line)
{
    static const char *const signs[] = {"ERROR",          "FAILED",    "MPI_ABORT",
                                        "MPI_Abort",      ": error: ", "exited on signal",
                                        "BAD TERMINATION"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(line, signs[i]))
            return true;
    return false;
}

/* A value may follow as in "-n 5", "-n=5" or "-n5". */
const char *command_find_option(struct strings command, const char *spellings, bool takes_value)
{
    const char *found = NULL;
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.items[i];
        for (const char *spelling = spellings; *spelling; spelling += strspn(spelling, " ")) {
            size_t length = strcspn(spelling, " ");
            const char *rest = strncmp(word, spelling, length) == 0 ? word + length : NULL;
            spelling += length;
            if (rest && !*rest)
                found = takes_value && i + 1 < command.count ? command.items[i + 1] : "";
            else if (rest && takes_value && (*rest == '=' || length == 2))
                found = rest + (*rest == '=');
        }
    }
    return found;
}

void command_add_options(struct text *name, struct strings command,
                         const struct naming_option *options)
{
    for (; options->name; options++) {
        const char *value =
            command_find_option(command, options->spellings, string_ends_with(options->name, "="));
        if (!value)
            continue;
        size_t start = name->length;
        text_addf(name, " %s%.100s", options->name, value);
        string_lower(name->data + start);
    }
}

void report_use_decimal_points(struct arena *arena, struct strings cells)
{
    FOR_EACH (cell, cells) {
        const char *comma = strchr(*cell, ',');
        if (comma)
            *cell = arena_printf(arena, "%.*s.%s", (int)(comma - *cell), *cell, comma + 1);
    }
}
