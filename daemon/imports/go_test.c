/* The output of go test -bench, plain or wrapped by -json. Each line of a benchmark is a sample. */
#include "imports/reading.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define PREFIX "Benchmark"
#define FAILURE "--- FAIL: "

enum { MAX_RESULTS = 200000, MAX_UNITS = 64 };

/* The KEY: VALUE lines that are in force. */
struct heading {
    const char *package;
    const char *cpu;
    const char *architecture;
    const char *machine;
};

struct result {
    const char *name;
    struct heading heading;
    bool failed;
    const char *reason; /* why it failed, if the next indented line says so */
    bool timed;
    double time_ns;
    struct figures figures;
};
DEFINE_LIST(results, struct result);

struct scan {
    struct arena *arena; /* freed once the results have become runs */
    struct arena *lasting_arena;
    struct counter_units units;
    struct results results;
    struct heading heading;
    size_t settled;      /* results before this one know their package */
    const char *pending; /* a name whose figures come later, because the benchmark printed */
    struct error doubt;  /* about that line; it stands unless the figures do come */
    const char *panic;
    size_t line;
};

static bool names_benchmark(const char *word)
{
    return string_starts_with(word, PREFIX) && !islower((unsigned char)word[strlen(PREFIX)]);
}

static bool is_event(const char *text)
{
    const char *action = *text == '{' ? strstr(text, "\"Action\":") : NULL;
    return action && action < text + strcspn(text, "\n}");
}

static bool recognise(const char *text)
{
    text += string_count_spaces(text);
    if (*text == '{')
        return is_event(text);
    for (; *text; text += strcspn(text, "\n"), text += string_count_spaces(text))
        if (names_benchmark(text) && !string_starts_with(text, PREFIX " "))
            return true;
    return false;
}

static char *next_word(char **rest)
{
    *rest += strspn(*rest, BLANKS);
    char *word = *rest;
    *rest += strcspn(word, BLANKS);
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

static const char *counter_name(const char *unit)
{
    return string_is(unit, "B/op")        ? "allocated_bytes"
           : string_is(unit, "allocs/op") ? "allocations"
                                          : unit;
}

/* The rest of a line such as "Unit hits/op better=higher". */
static void read_unit(struct scan *scan, char *rest)
{
    const char *name = counter_name(next_word(&rest));
    for (const char *word; *(word = next_word(&rest)) && scan->units.count < MAX_UNITS;) {
        int better = string_starts_with(word, "better=")
                         ? choice_find(better_names, word + strlen("better="))
                         : 0;
        if (better > 0)
            LIST_ADD(scan->lasting_arena, &scan->units,
                     {arena_printable(scan->lasting_arena, name), NULL, better});
    }
}

static void add_figure(struct arena *arena, struct result *result, const char *unit, double value)
{
    /* Beside Go's own time, one that the benchmark reports is a counter. */
    double nanoseconds = string_is(unit, "ns/op") ? 1 : NAN;
    if (isnan(nanoseconds) && !result->timed && string_ends_with(unit, "/op"))
        nanoseconds =
            reading_nanoseconds_per(arena_printf(arena, "%.*s", (int)strcspn(unit, "/"), unit));
    if (!isnan(nanoseconds)) {
        result->timed = true;
        result->time_ns = isfinite(value * nanoseconds) ? value * nanoseconds : NAN;
        return;
    }
    if (string_is(unit, "MB/s")) {
        figures_set(arena, &result->figures, "bytes_per_second", round(value * 1e6));
        return;
    }
    const char *name = counter_name(unit);
    FOR_EACH (figure, result->figures)
        if (string_is(figure->name, name))
            return;
    LIST_ADD(arena, &result->figures, {name, value});
}

/* Reads "ITERATIONS VALUE UNIT...". For anything else it sets the doubt and returns false. */
static bool parse_figures(struct scan *scan, char *rest, struct result *result)
{
    figures_set(scan->arena, &result->figures, "iterations", strtod(next_word(&rest), NULL));
    const char *problem = NULL;
    const char *word = next_word(&rest);
    for (int units = 0; !problem && (*word || !units); units++) {
        char *end;
        double value = strtod(word, &end);
        const char *unit = next_word(&rest);
        add_figure(scan->arena, result, unit, value);
        double time = result->time_ns;
        bool is_cut = !*unit || string_is(unit, "ns/") || string_is(unit, "ns/o");
        problem = *end || !*word            ? "is no number such as 1.5"
                  : is_cut                  ? "has no whole unit, so the line is cut short"
                  : time < 0 || time > 1e18 ? "cannot be a time"
                  : units == MAX_UNITS      ? "is one figure too many"
                  : names_benchmark(unit)   ? "runs into the next line; use curl --data-binary"
                                            : NULL;
        word = problem ? word : next_word(&rest);
    }
    if (problem && !scan->doubt.kind)
        error_set(&scan->doubt, ERROR_INVALID, "Line %zu, read as Go's output: \"%.40s\" %s.",
                  scan->line, word, problem);
    return !problem;
}

static void read_other_line(struct scan *scan, char *line)
{
    struct results results = scan->results;
    struct result *last = results.count ? &results.items[results.count - 1] : NULL;
    if (*line == ' ' && results.count && last->failed && !last->reason)
        last->reason = arena_printable(scan->arena, string_trim(line));
    if (string_starts_with(line, "panic: "))
        scan->panic = arena_printable(scan->arena, line);
    const char *word = next_word(&line);
    line = string_trim(line);
    if (string_is(word, "Unit"))
        read_unit(scan, line);
    const char **value = string_is(word, "pkg:")       ? &scan->heading.package
                         : string_is(word, "cpu:")     ? &scan->heading.cpu
                         : string_is(word, "goarch:")  ? &scan->heading.architecture
                         : string_is(word, "machine:") ? &scan->heading.machine
                                                       : NULL;
    if (value)
        *value = *line ? arena_printable(scan->arena, line) : NULL;
    if (!(string_is(word, "ok") || string_is(word, "FAIL")) || !strchr(line, '\t'))
        return;
    /* Without a pkg: line, only this line after its results names the package. */
    const char *package = arena_printable(scan->arena, next_word(&line));
    for (; scan->settled < results.count; scan->settled++)
        if (!results.items[scan->settled].heading.package)
            results.items[scan->settled].heading.package = package;
    scan->heading.package = NULL;
}

static int read_line(struct scan *scan, char *line)
{
    char *failure = strstr(line, FAILURE PREFIX);
    char *rest = failure ? failure + strlen(FAILURE) : line + strspn(line, BLANKS);
    bool named = names_benchmark(rest);
    if (named && scan->doubt.kind && !failure)
        return -1;
    if (named)
        scan->pending = arena_printable(scan->arena, next_word(&rest));
    /* What a benchmark prints may start with a number too. */
    rest += strspn(rest, BLANKS);
    size_t digits = strspn(rest, "0123456789");
    bool has_count = digits && strchr(BLANKS, rest[digits]);
    bool has_figures = scan->pending && has_count && (named || strstr(rest, "/op"));
    struct result result = {
        .name = scan->pending, .heading = scan->heading, .failed = failure, .time_ns = NAN};
    if (failure || (has_figures && parse_figures(scan, rest, &result))) {
        if (result.name)
            LIST_ADD(scan->arena, &scan->results, result);
        scan->pending = NULL;
        scan->doubt.kind = ERROR_NONE;
    } else if (!named && !has_figures) {
        read_other_line(scan, line);
    } else if (!has_figures && strstr(rest, "s/op")) {
        error_set(&scan->doubt, ERROR_INVALID,
                  "Line %zu, read as Go's output: no count of iterations follows the name.",
                  scan->line);
    }
    if (scan->results.count <= MAX_RESULTS)
        return 0;
    return error_set(&scan->doubt, ERROR_TOO_LARGE,
                     "The file has more than the limit of %d results; split it.", MAX_RESULTS);
}

static int add_results(struct reading *reading, struct results results)
{
    struct arena *arena = reading->arena;
    struct draft *draft = NULL;
    FOR_EACH (result, results) {
        struct heading heading = result->heading;
        /* The samples of a benchmark usually follow each other, which saves the search. */
        if (!draft || !string_is(result->name, result[-1].name) ||
            memcmp(&heading, &result[-1].heading, sizeof heading) != 0) {
            LOCAL_TEXT(key);
            text_addf(&key, "%.200s\n%.200s\n", heading.machine ? heading.machine : "",
                      heading.cpu ? heading.cpu : "");
            size_t name_start = key.length;
            text_addf(&key, heading.package ? "%.1000s (%.1000s)" : "%.1000s", result->name,
                      heading.package);
            draft = reading_find_run(reading, key.data, key.data + name_start);
        }
        if (!draft)
            return -1;
        struct map *conditions = &draft->run.conditions;
        if (!conditions->count) {
            draft->host = arena_strdup(arena, heading.machine);
            map_set(arena, conditions, "cpu", value_of_text(arena_strdup(arena, heading.cpu)));
            map_set(arena, conditions, "architecture",
                    value_of_text(arena_strdup(arena, heading.architecture)));
        }
        if (result->failed) {
            draft_fail(draft, result->reason ? result->reason : "it failed");
        } else if (isnan(result->time_ns)) {
            draft_fail(draft, "it reports no time per operation");
        } else {
            draft_add_sample(draft, result->time_ns);
            FOR_EACH (figure, result->figures)
                draft_add_figure(draft, figure->name, figure->value);
        }
    }
    return 0;
}

static int unwrap_events(struct reading *reading, const char *text, struct text *output)
{
    for (size_t line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        json_error_t fault;
        json_auto_t *event = *text == '{' ? json_loadb(text, length, 0, &fault) : json_null();
        if (!event)
            return error_set(reading->error, ERROR_MALFORMED,
                             "Line %zu, read as the output of go test -json: %s.", line,
                             fault.text);
        text_add(output, json_get_text(event, "Output"));
        if (reading->date != DATE_KNOWN)
            reading_set_time(reading, json_get_text(event, "Time"));
        text += length + (text[length] == '\n');
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_TEXT(output);
    bool wrapped = is_event(text + string_count_spaces(text));
    int failed = wrapped && unwrap_events(reading, text, &output);
    text_add(&output, wrapped ? "" : text);

    LOCAL_ARENA(arena);
    struct scan scan = {.arena = &arena, .lasting_arena = reading->arena};
    for (char *rest = output.data; !failed && rest;) {
        scan.line++;
        failed = read_line(&scan, strsep(&rest, "\n"));
    }
    if (scan.doubt.kind)
        *reading->error = scan.doubt;
    if (scan.panic)
        strings_add_note(reading->arena, &reading->notes, "go test ended with %.500s", scan.panic);
    if (failed || scan.doubt.kind || add_results(reading, scan.results))
        return -1;
    FOR_EACH (draft, reading->drafts)
        (*draft)->run.counter_units = scan.units;
    return 0;
}

const struct tool go_test_tool = {.name = "go", .recognise = recognise, .read_text = read_text};
