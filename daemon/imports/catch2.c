/* The console output of Catch2, versions 2 and 3. A benchmark takes three rows of a table: its name
 * and counts, its mean, and its standard deviation. With --benchmark-no-analysis it takes one. */
#include "imports/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_HEADING "benchmark name "
#define FAILURE "Benchmark failed ("

enum { LONGEST_NAME = 2000 };

enum place { OUTSIDE, TABLE_HEADINGS, NAME_ROW, MEAN_ROW, DEVIATION_ROW };

struct scan {
    struct reading *reading;
    size_t line;
    enum place place;
    bool analysed;
    bool pads;           /* rows still have their blanks at the end */
    struct text heading; /* the lines since the last rule */
    struct text earlier; /* those between the two rules before that */
    struct text section; /* the test case and its sections */
    struct text name;    /* the start of a name that is wider than its column */
    struct draft *draft;
    struct draft *failure; /* of this section */
};

static bool is_rule(const char *line, const char *character)
{
    return strlen(line) >= 40 && !line[strspn(line, character)];
}

/* Cuts the last word off a trimmed line. */
static char *cut_word(char *line)
{
    char *word = strrchr(line, ' ');
    if (!word)
        return NULL;
    for (char *blank = word; blank >= line && *blank == ' '; blank--)
        *blank = '\0';
    return word + 1;
}

static double number_in(const char *word)
{
    char *end = NULL;
    double number = word ? strtod(word, &end) : NAN;
    return end != word && !*end && isfinite(number) ? number : NAN;
}

static double time_in(const char *number, const char *unit)
{
    return number_in(number) * unit_in_nanoseconds(string_is(unit, "m") ? "min" : unit);
}

static double next_time(char **rest)
{
    const char *number = strtok_r(*rest, " ", rest);
    return time_in(number, number ? strtok_r(*rest, " ", rest) : NULL);
}

static void add_part(struct text *text, const char *separator, const char *part)
{
    if (*part && text->length < LONGEST_NAME)
        text_add_item(text, separator, part);
}

static struct draft *add_run(struct scan *scan, const char *last_part)
{
    add_part(&scan->name, " ", last_part);
    LOCAL_TEXT(name);
    text_add(&name, text_get(&scan->section));
    add_part(&name, " > ", text_get(&scan->name));
    text_fini(&scan->name);
    return scan->draft = reading_add_run(scan->reading, text_get(&name));
}

static int read_name_row(struct scan *scan, char *line, bool padded)
{
    char *failure = strstr(line, FAILURE);
    if (failure) {
        *failure = '\0';
        if (!(scan->failure = add_run(scan, string_trim(line))))
            return -1;
        *failure = *FAILURE;
        draft_fail(scan->failure, failure);
        return 0;
    }
    LOCAL_TEXT(copy);
    text_addf(&copy, " %s", line);
    const char *unit = cut_word(copy.data);
    double time = time_in(cut_word(copy.data), unit);
    double iterations = number_in(cut_word(copy.data));
    double samples = number_in(cut_word(copy.data));
    if (isnan(time + iterations + samples)) {
        /* What a benchmark prints follows its name, past the blanks of the column. */
        char *gap = strstr(line, "  ");
        if (gap)
            *gap = '\0';
        if (gap || padded || !scan->pads)
            add_part(&scan->name, " ", line);
        return 0;
    }
    if (!add_run(scan, string_trim(copy.data)))
        return -1;
    scan->draft->run.source_sample_count = samples;
    draft_set_counter(scan->draft, "iterations", iterations);
    scan->place = scan->analysed ? MEAN_ROW : NAME_ROW;
    if (scan->analysed)
        return 0;
    scan->draft->run.time_ns.mean = time;
    return reading_check_time_at(scan->reading, scan->line, "the mean", time);
}

/* What a benchmark prints while it is measured comes between its rows. */
static int read_figure_row(struct scan *scan, char *line)
{
    struct summary *time = &scan->draft->run.time_ns;
    double figures[3];
    for (int i = 0; i < 3; i++)
        if (isnan(figures[i] = next_time(&line)))
            return 0;
    if (scan->place == DEVIATION_ROW) {
        time->stddev = figures[0];
        scan->place = NAME_ROW;
        return 0;
    }
    time->mean = figures[0];
    time->ci_low = figures[1];
    time->ci_high = figures[2];
    scan->place = DEVIATION_ROW;
    return reading_check_time_at(scan->reading, scan->line, "the mean", time->mean);
}

/* A test case that fails or is skipped may have had benchmarks to come. */
static int read_outcome(struct scan *scan, const char *line)
{
    scan->place = OUTSIDE;
    text_fini(&scan->name);
    if (scan->failure)
        return 0;
    if (!(scan->failure = add_run(scan, "")))
        return -1;
    const char *gap = strstr(line, "  ");
    draft_fail(scan->failure, gap ? gap + string_count_spaces(gap) : line);
    if (string_ends_with(line, "SKIPPED:"))
        scan->failure->run.state = RUN_UNSUPPORTED;
    return 0;
}

/* A heading is a rule, the names, a rule, the place in the source, and a row of dots. */
static int read_line(struct scan *scan, char *raw)
{
    bool padded = string_ends_with(raw, " ");
    bool indented = *raw == ' ';
    char *line = string_trim(raw);
    if (is_rule(line, "-") || is_rule(line, "=")) {
        scan->place = scan->place == TABLE_HEADINGS ? NAME_ROW : OUTSIDE;
        text_fini(&scan->name);
        text_fini(&scan->earlier);
        scan->earlier = scan->heading;
        scan->heading = (struct text){0};
    } else if (is_rule(line, ".")) {
        text_fini(&scan->section);
        text_add(&scan->section, text_get(&scan->earlier));
        scan->failure = NULL;
    } else if (string_starts_with(line, TABLE_HEADING) && strstr(line, " samples ")) {
        scan->place = TABLE_HEADINGS;
        scan->analysed = !string_ends_with(line, " mean");
    } else if (string_ends_with(line, ": FAILED:") || string_ends_with(line, ": SKIPPED:")) {
        return read_outcome(scan, line);
    } else if (scan->place == OUTSIDE) {
        add_part(&scan->heading, indented ? " > " : " ", line);
    } else if (scan->place == NAME_ROW) {
        return read_name_row(scan, line, padded);
    } else if (scan->place != TABLE_HEADINGS && strstr(line, FAILURE)) {
        draft_fail(scan->failure = scan->draft, strstr(line, FAILURE));
        scan->place = NAME_ROW;
    } else if (scan->place != TABLE_HEADINGS) {
        return read_figure_row(scan, line);
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(scratch);
    struct scan scan = {reading, .pads = strstr(text, "s \n")};
    int failed = 0;
    for (char *rest = arena_strdup(&scratch, text); rest && !failed;) {
        scan.line++;
        failed = read_line(&scan, strsep(&rest, "\n"));
    }
    /* The output ends within a name when a benchmark takes the program down. */
    if (!failed && scan.name.length && !add_run(&scan, ""))
        failed = -1;
    struct text *texts[] = {&scan.heading, &scan.earlier, &scan.section, &scan.name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_fini(texts[i]);
    return failed;
}

static bool recognise(const char *text)
{
    return reading_has_line(text, TABLE_HEADING, " samples ");
}

const struct tool catch2_tool = {.name = "catch2", .recognise = recognise, .read_text = read_text};
