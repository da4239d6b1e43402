/* The output of go test -bench, plain or wrapped by -json. Each line of a benchmark is a sample. */
#include "imports/reading.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define FAILURE "--- FAIL: "
/* Among the figures. With its space, no unit has this name. */
#define TIME "the time"

enum { MAX_RESULTS = 200000, MAX_UNITS = 64 };

struct scan {
    struct reading *reading;
    json_t *results;    /* {"name", "heading", and "figures" or "failure"} */
    json_t *heading;    /* the KEY: VALUE lines in force; never changed once it is shared */
    size_t settled;     /* results before this one know their package */
    json_t *pending;    /* a name whose figures come later, because the benchmark printed */
    struct error doubt; /* about that line; it stands unless the figures do come */
    size_t line;
};

static bool names_benchmark(const char *word)
{
    return string_starts_with(word, "Benchmark") &&
           !islower((unsigned char)word[strlen("Benchmark")]);
}

static bool is_event(const char *text)
{
    const char *action = *text == '{' ? strstr(text, "\"Action\":") : NULL;
    return action && action < text + strcspn(text, "\n}");
}

bool go_test_recognise(const char *text)
{
    text += string_count_spaces(text);
    if (*text == '{')
        return is_event(text);
    for (; *text; text += strcspn(text, "\n"), text += string_count_spaces(text))
        if (names_benchmark(text) && !string_starts_with(text, "Benchmark "))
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

static bool starts_with_count(const char *text)
{
    text += strspn(text, BLANKS);
    size_t digits = strspn(text, "0123456789");
    return digits && strchr(BLANKS, text[digits]);
}

static void add_figure(json_t *figures, const char *unit, double value)
{
    static const char *const names[][2] = {{"B/op", "allocated_bytes"},
                                           {"allocs/op", "allocations"}};
    char *per_operation = xasprintf("%.*s", (int)strcspn(unit, "/"), unit);
    double nanoseconds =
        string_ends_with(unit, "/op") ? reading_nanoseconds_per(per_operation) : NAN;
    free(per_operation);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unit = string_is(unit, names[i][0]) ? names[i][1] : unit;
    /* Beside Go's own time, one that the benchmark reports is a counter. */
    if (string_is(unit, "ns/op") || (!isnan(nanoseconds) && !json_object_get(figures, TIME)))
        json_set_figure(figures, TIME, value * nanoseconds);
    else if (string_is(unit, "MB/s"))
        json_set_figure(figures, "bytes_per_second", round(value * 1e6));
    else if (!json_object_get(figures, unit))
        json_set_figure(figures, unit, value);
}

static bool is_cut(const char *unit)
{
    return !*unit || (string_starts_with(unit, "ns/") && string_starts_with("ns/o", unit));
}

/* From "ITERATIONS VALUE UNIT...". NULL, with the doubt set, for anything else. */
static json_t *parse_figures(struct scan *scan, char *rest)
{
    json_t *figures = json_pack("{s:o}", "iterations", json_figure(strtod(next_word(&rest), NULL)));
    const char *problem = NULL;
    const char *word = next_word(&rest);
    for (int units = 0; !problem && (*word || !units); units++) {
        char *end;
        double value = strtod(word, &end);
        const char *unit = next_word(&rest);
        add_figure(figures, unit, value);
        double time = json_get_number(figures, TIME);
        problem = *end || !*word            ? "is no number such as 1.5"
                  : is_cut(unit)            ? "has no whole unit, so the line is cut short"
                  : time < 0 || time > 1e18 ? "cannot be a time"
                  : units == MAX_UNITS      ? "is one figure too many"
                  : names_benchmark(unit)   ? "runs into the next line; use curl --data-binary"
                                            : NULL;
        word = problem ? word : next_word(&rest);
    }
    if (!problem)
        return figures;
    json_decref(figures);
    if (!scan->doubt.kind)
        error_set(&scan->doubt, ERROR_INVALID, "Line %zu, read as Go's output: \"%.40s\" %s.",
                  scan->line, word, problem);
    return NULL;
}

static void drop_pending(struct scan *scan)
{
    json_decref(scan->pending);
    scan->pending = NULL;
}

static void add_result(struct scan *scan, const char *member, json_t *value)
{
    json_array_append_new(scan->results, json_pack("{s:O, s:O, s:o}", "name", scan->pending,
                                                   "heading", scan->heading, member, value));
    drop_pending(scan);
    scan->doubt.kind = ERROR_NONE;
}

static json_t *with_member(const json_t *heading, const char *key, const char *value)
{
    json_t *changed = json_copy((json_t *)heading);
    json_set_text(changed, key, value);
    return changed;
}

static void set_heading(struct scan *scan, const char *key, const char *value)
{
    json_t *changed = with_member(scan->heading, key, value);
    json_decref(scan->heading);
    scan->heading = changed;
}

/* Without a pkg: line, only the verdict after them says whose the benchmarks were. */
static void end_package(struct scan *scan, const char *package)
{
    for (; scan->settled < json_array_size(scan->results); scan->settled++) {
        json_t *result = json_array_get(scan->results, scan->settled);
        const json_t *heading = json_object_get(result, "heading");
        if (!json_get_text(heading, "pkg"))
            json_object_set_new(result, "heading", with_member(heading, "pkg", package));
    }
    set_heading(scan, "pkg", NULL);
}

static void read_other_line(struct scan *scan, char *line)
{
    static const char *const keys[] = {"pkg", "cpu", "goarch", "machine"};
    json_t *last = json_array_get(scan->results, json_array_size(scan->results) - 1);
    if (*line == ' ' && json_is_null(json_object_get(last, "failure")))
        json_set_text(last, "failure", string_trim(line));
    if (string_starts_with(line, "panic: "))
        json_set_text(scan->reading->found, "remark", line);
    const char *word = next_word(&line);
    line = string_trim(line);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (string_starts_with(word, keys[i]) && string_is(word + strlen(keys[i]), ":"))
            set_heading(scan, keys[i], *line ? line : NULL);
    if ((string_is(word, "ok") || string_is(word, "FAIL")) && strchr(line, '\t'))
        end_package(scan, next_word(&line));
}

static int read_line(struct scan *scan, char *line)
{
    char *failure = strstr(line, FAILURE "Benchmark");
    char *rest = failure ? failure + strlen(FAILURE) : line + strspn(line, BLANKS);
    bool named = names_benchmark(rest);
    if (named && scan->doubt.kind && !failure)
        return -1;
    if (named) {
        drop_pending(scan);
        scan->pending = json_printable(next_word(&rest));
    }
    /* What a benchmark prints may start with a number too. */
    bool has_figures = scan->pending && starts_with_count(rest) && (named || strstr(rest, "/op"));
    json_t *figures = has_figures && !failure ? parse_figures(scan, rest) : NULL;
    if (failure || figures)
        add_result(scan, failure ? "failure" : "figures", failure ? json_null() : figures);
    else if (!named && !has_figures)
        read_other_line(scan, line);
    else if (!has_figures && strstr(rest, "s/op"))
        error_set(&scan->doubt, ERROR_INVALID,
                  "Line %zu, read as Go's output: no count of iterations follows the name.",
                  scan->line);
    if (json_array_size(scan->results) <= MAX_RESULTS)
        return 0;
    return error_set(&scan->doubt, ERROR_TOO_LARGE,
                     "The file has more than the limit of %d results; split it.", MAX_RESULTS);
}

static json_t *run_for(struct reading *reading, const json_t *result, json_t *runs_by_key)
{
    const json_t *heading = json_object_get(result, "heading");
    const char *package = json_get_text(heading, "pkg");
    char *name = xasprintf(package ? "%.1000s (%.1000s)" : "%.1000s%s",
                           json_get_text(result, "name"), package ? package : "");
    char *key = xasprintf("%.200s\n%.200s\n%s", json_get_text_or(heading, "machine", ""),
                          json_get_text_or(heading, "cpu", ""), name);
    json_t *run = json_object_get(runs_by_key, key);
    if (!run && (run = reading_add_run(reading, name))) {
        json_object_set_nocheck(runs_by_key, key, run);
        json_set_text(run, "host", json_get_text(heading, "machine"));
        json_object_set_new(run, "conditions",
                            json_pack("{s:O?, s:O?}", "cpu", json_object_get(heading, "cpu"),
                                      "architecture", json_object_get(heading, "goarch")));
    }
    free(key);
    free(name);
    return run;
}

static int gather(struct reading *reading, const json_t *result, json_t *runs_by_key)
{
    json_t *run = run_for(reading, result, runs_by_key);
    json_t *figures = json_object_get(result, "figures");
    if (!run)
        return -1;
    if (isnan(json_get_number(figures, TIME))) {
        reading_fail_run(run, figures ? "it reports no time per operation"
                                      : json_get_text_or(result, "failure", "it failed"));
        return 0;
    }
    const char *name;
    json_t *value;
    json_object_foreach (figures, name, value) {
        if (string_is(name, TIME))
            reading_add_sample(run, reading_number(value));
        else
            reading_add_figure(run, name, reading_number(value));
    }
    return 0;
}

static int unwrap_events(struct reading *reading, const char *text, struct text *output)
{
    for (size_t line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        json_error_t fault;
        json_t *event = *text == '{' ? json_loadb(text, length, 0, &fault) : json_null();
        if (!event)
            return error_set(reading->error, ERROR_MALFORMED,
                             "Line %zu, read as the output of go test -json: %s.", line,
                             fault.text);
        text_add(output, json_get_text(event, "Output"));
        if (!json_object_get(reading->found, "time_ms"))
            reading_set_time(reading, json_get_text(event, "Time"));
        json_decref(event);
        text += length + (text[length] == '\n');
    }
    return 0;
}

int go_test_read(struct reading *reading, const char *text)
{
    struct text output = {0};
    bool wrapped = is_event(text + string_count_spaces(text));
    int failed = wrapped && unwrap_events(reading, text, &output);
    text_add(&output, wrapped ? "" : text);

    struct scan scan = {.reading = reading, .results = json_array(), .heading = json_object()};
    for (char *rest = output.data; !failed && rest;) {
        scan.line++;
        failed = read_line(&scan, strsep(&rest, "\n"));
    }
    if (scan.doubt.kind)
        *reading->error = scan.doubt;
    failed = failed || scan.doubt.kind;

    json_t *runs_by_key = json_object();
    FOR_EACH_ITEM (result, i, scan.results)
        failed = failed || gather(reading, result, runs_by_key);
    if (json_get_text(reading->found, "remark"))
        json_add_note(json_object_get(reading->found, "notes"), "go test ended with %.500s",
                      json_get_text(reading->found, "remark"));
    json_decref(runs_by_key);
    json_decref(scan.results);
    json_decref(scan.heading);
    json_decref(scan.pending);
    text_fini(&output);
    return failed ? -1 : 0;
}
