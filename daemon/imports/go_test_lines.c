/* Go prints a benchmark's name, runs it, and then prints its figures. Whatever the benchmark prints
 * itself can come before the name or between the two, and a crash leaves the name alone. */
#include "imports/go_test_lines.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define PREFIX "Benchmark"
#define FAILURE "--- FAIL: "
#define SKIP "--- SKIP: "

enum { MAX_RESULTS = 200000, MAX_UNITS = 64, MAX_NOTES = 20 };

struct scan {
    struct reading *reading;
    struct arena *arena;
    struct go_output *output;
    struct go_configuration configuration;
    const struct go_configuration *unchanged; /* a copy of it for results to share, or NULL */
    size_t settled;                           /* results before this one know their package */
    const char *pending;                      /* a name whose figures have not come yet */
    bool is_running;                          /* figures must follow; under -v they need not */
    struct error doubt; /* about that line; it stands unless the figures do come */
    /* These three are about the present package. */
    const char *crash;
    const char *exit_status;
    const char *failed_test;
    size_t line;
};

static bool names_benchmark(const char *word)
{
    if (!string_starts_with(word, PREFIX))
        return false;
    word += strlen(PREFIX);
    if (*word != ' ')
        return !islower((unsigned char)*word);
    /* A function may be named just Benchmark, but so may the first word of a sentence. */
    word += strspn(word, " ");
    size_t digits = strspn(word, DIGITS);
    return *word == '\t' ||
           (digits && strchr(BLANKS, word[digits]) && memmem(word, strcspn(word, "\n"), "/op", 3));
}

/* Finds a name after printed text. Go ends a name with spaces and a tab, which prose does not. */
static const char *find_name_after_text(const char *line)
{
    const char *end = line + strcspn(line, "\t\n");
    if (*end != '\t' || strchr(" #/>+-", *line))
        return NULL;
    while (end > line && end[-1] == ' ')
        end--;
    const char *word = end;
    while (word > line && word[-1] != ' ')
        word--;
    const char *name = memmem(word, (size_t)(end - word), PREFIX, strlen(PREFIX));
    return name && names_benchmark(name) ? name : NULL;
}

bool go_lines_recognise(const char *text)
{
    for (; *(text += string_count_spaces(text)); text += strcspn(text, "\n"))
        if (names_benchmark(text) || find_name_after_text(text) ||
            string_starts_with(text, "FAIL\t") || string_starts_with(text, FAILURE PREFIX))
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

static void add_note(struct scan *scan, const char *subject, const char *remark)
{
    struct reading *reading = scan->reading;
    if (reading->notes.count < MAX_NOTES)
        strings_add_note(reading->arena, &reading->notes, "%.200s %s", subject, remark);
    else
        strings_add_once(reading->arena, &reading->notes, "(and more)");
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
    struct arena *arena = scan->reading->arena;
    struct counter_units *units = &scan->output->units;
    const char *name = counter_name(next_word(&rest));
    for (const char *word; *(word = next_word(&rest)) && units->count < MAX_UNITS;) {
        int better = string_starts_with(word, "better=")
                         ? choice_find(better_names, word + strlen("better="))
                         : 0;
        if (better > 0)
            LIST_ADD(arena, units, {arena_printable(arena, name), NULL, better});
    }
}

static void add_figure(struct arena *arena, struct go_result *result, const char *unit,
                       double value)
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

static void add_result(struct scan *scan, struct go_result result)
{
    if (!scan->unchanged) {
        struct go_configuration *copy = ARENA_NEW(scan->arena, struct go_configuration, 1);
        *copy = scan->configuration;
        scan->unchanged = copy;
    }
    result.configuration = scan->unchanged;
    result.package = scan->configuration.values[GO_PACKAGE];
    LIST_ADD(scan->arena, &scan->output->results, result);
    scan->pending = NULL;
    scan->doubt.kind = ERROR_NONE;
}

static void add_failure(struct scan *scan, const char *name, const char *reason)
{
    add_result(scan, (struct go_result){.name = name, .failed = true, .reason = reason});
}

/* Reads "ITERATIONS VALUE UNIT...". For anything else it sets the doubt and returns false. */
static bool read_figures(struct scan *scan, const char *figures)
{
    char *rest = arena_strdup(scan->arena, figures);
    struct go_result result = {.name = scan->pending, .time_ns = NAN};
    figures_set(scan->arena, &result.figures, "iterations", strtod(next_word(&rest), NULL));
    const char *problem = NULL;
    const char *word = next_word(&rest);
    for (int units = 0; !problem && (*word || !units); units++) {
        char *end;
        double value = strtod(word, &end);
        const char *unit = next_word(&rest);
        add_figure(scan->arena, &result, unit, value);
        double time = result.time_ns;
        bool is_cut = !*unit || string_is(unit, "ns/") || string_is(unit, "ns/o");
        problem = *end || !*word            ? "is no number such as 1.5"
                  : is_cut                  ? "has no whole unit, so the line is cut short"
                  : time < 0 || time > 1e18 ? "cannot be a time"
                  : units == MAX_UNITS      ? "is one figure too many"
                  : names_benchmark(unit)   ? "runs into the next line; use curl --data-binary"
                                            : NULL;
        word = problem ? word : next_word(&rest);
    }
    if (!problem)
        add_result(scan, result);
    else if (!scan->doubt.kind)
        error_set(&scan->doubt, ERROR_INVALID, "Line %zu, read as Go's output: \"%.40s\" %s.",
                  scan->line, word, problem);
    return !problem;
}

static const char *skip_back(const char *start, const char *at, const char *characters)
{
    while (at > start && strchr(characters, at[-1]))
        at--;
    return at;
}

/* Finds "ITERATIONS VALUE ns/op" after printed text. Text of nothing but digits and separators is
 * more likely a part of a number. */
static const char *find_figures_after_text(const char *rest, bool needs_tab)
{
    const char *unit = strstr(rest, " ns/op");
    if (!unit)
        return NULL;
    const char *value = skip_back(rest, unit, DIGITS ".");
    const char *gap = skip_back(rest, value, BLANKS);
    const char *count = skip_back(rest, gap, DIGITS);
    bool is_whole = value < unit && gap < value && count < gap && (*gap == '\t' || !needs_tab);
    bool has_text = rest + strspn(rest, DIGITS BLANKS ",'") < count;
    bool has_other_result = memmem(rest, (size_t)(count - rest), "/op", 3);
    return is_whole && has_text && !has_other_result ? count : NULL;
}

/* False if the text has nothing like the figures of the pending benchmark. */
static bool read_rest_of_result(struct scan *scan, const char *rest, bool follows_name)
{
    rest += strspn(rest, BLANKS);
    size_t digits = strspn(rest, DIGITS);
    /* What a benchmark prints may start with a number too. */
    bool has_count =
        digits && strchr(BLANKS, rest[digits]) && (follows_name || strstr(rest, "/op"));
    if (has_count && read_figures(scan, rest))
        return true;
    const char *figures = find_figures_after_text(rest, !follows_name || has_count);
    if (figures)
        read_figures(scan, figures);
    else if (follows_name && !has_count && strstr(rest, "s/op"))
        error_set(&scan->doubt, ERROR_INVALID,
                  "Line %zu, read as Go's output: no count of iterations follows the name.",
                  scan->line);
    return has_count || figures;
}

/* Whether the line is KEY: VALUE. The go command's own messages look the same. */
static bool is_configuration(const char *line)
{
    size_t length = strcspn(line, BLANKS ":ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return islower((unsigned char)*line) && line[length] == ':' &&
           strchr(BLANKS, line[length + 1]) && !string_starts_with(line, "go:") &&
           !string_starts_with(line, "testing:");
}

static void read_configuration(struct scan *scan, char *line)
{
    struct strings *keys = &scan->output->keys;
    const char *key = strsep(&line, ":");
    size_t number = 0;
    while (number < keys->count && !string_is(keys->items[number], key))
        number++;
    /* While a benchmark runs, such a line is its own print. */
    if (number > GO_CPU && scan->pending)
        return;
    if (number == GO_MAX_KEYS) {
        add_note(scan, key, "is one key too many, so it does not keep results apart");
        return;
    }
    if (number == keys->count)
        LIST_ADD(scan->arena, keys, key);
    line = string_trim(line);
    scan->configuration.values[number] = *line ? line : NULL;
    scan->unchanged = NULL;
}

static void drop_pending(struct scan *scan)
{
    if (scan->pending && scan->is_running)
        add_note(scan, scan->pending, "started, but printed no figures");
    scan->pending = NULL;
}

/* `rest` follows the package's name, and may say [build failed]. Without a pkg: line, only the line
 * after a package's results has its name. */
static void end_package(struct scan *scan, const char *package, bool failed, const char *rest)
{
    struct go_results *results = &scan->output->results;
    const char *death = scan->crash ? scan->crash : scan->exit_status;
    bool is_told = false;
    for (size_t i = scan->settled; i < results->count; i++)
        is_told |= results->items[i].failed && !scan->crash && !scan->failed_test;
    if (failed && scan->pending && (death || scan->is_running)) {
        add_failure(scan, scan->pending, death ? death : "the output ends before its figures");
        is_told = true;
    }
    drop_pending(scan);
    for (; scan->settled < results->count; scan->settled++)
        if (!results->items[scan->settled].package)
            results->items[scan->settled].package = package;
    if (!package)
        package = scan->configuration.values[GO_PACKAGE];
    scan->configuration.values[GO_PACKAGE] = NULL;
    if (failed && !is_told && (*rest || scan->crash || scan->failed_test))
        add_failure(scan, package ? package : "go test",
                    strchr(rest, '[')                   ? strchr(rest, '[')
                    : scan->failed_test && !scan->crash ? scan->failed_test
                                                        : death);
    scan->settled = results->count;
    scan->crash = scan->exit_status = scan->failed_test = NULL;
}

static bool read_sign_of_failure(struct scan *scan, const char *line)
{
    const char *crash = strstr(line, "panic: ");
    crash = crash ? crash : strstr(line, "fatal error: ");
    if (crash && !scan->crash)
        scan->crash = arena_strdup(scan->arena, crash);
    bool is_exit = string_starts_with(line, "exit status ") ||
                   string_starts_with(line, "signal: ") ||
                   string_starts_with(line, "*** Test killed");
    if (is_exit && !scan->exit_status)
        scan->exit_status = line;
    if (string_starts_with(line, FAILURE) && !scan->failed_test) {
        const char *name = line + strlen(FAILURE);
        scan->failed_test =
            arena_printf(scan->arena, "%.*s failed", (int)strcspn(name, BLANKS), name);
    }
    return crash || is_exit;
}

static void read_other_line(struct scan *scan, char *line)
{
    struct go_results results = scan->output->results;
    struct go_result *last =
        results.count > scan->settled ? &results.items[results.count - 1] : NULL;
    if (*line == ' ' && last && last->failed && !last->reason)
        last->reason = arena_strdup(scan->arena, string_trim(line));
    if (read_sign_of_failure(scan, line))
        return;
    /* The first benchmark runs once before Go prints its heading. */
    if (strstr(line, "goos: "))
        line = strstr(line, "goos: ");
    if (is_configuration(line)) {
        read_configuration(scan, line);
        return;
    }
    if (strstr(line, " ns/op"))
        add_note(scan, short_printf("line %zu", scan->line).text,
                 "looks like a result, but belongs to no benchmark and is left out");
    const char *word = next_word(&line);
    line = string_trim(line);
    bool failed = string_is(word, "FAIL");
    if (string_is(word, "Unit")) {
        read_unit(scan, line);
    } else if ((failed || string_is(word, "ok")) && strpbrk(line, "\t[")) {
        const char *package = next_word(&line);
        end_package(scan, package, failed, line);
    } else if (string_is(word, "PASS") && !*line) {
        drop_pending(scan);
        scan->crash = scan->exit_status = NULL;
    }
}

static int read_line(struct scan *scan, char *line)
{
    char *rest = line + strspn(line, BLANKS);
    const char *name = names_benchmark(rest) ? rest : find_name_after_text(line);
    if ((rest = strstr(line, FAILURE PREFIX))) {
        if (memmem(line, (size_t)(rest - line), " ns/op", strlen(" ns/op")))
            return error_set(&scan->doubt, ERROR_INVALID,
                             "Line %zu, read as Go's output: a result runs into the next line; use "
                             "curl --data-binary.",
                             scan->line);
        rest += strlen(FAILURE);
        add_failure(scan, next_word(&rest), NULL);
    } else if ((rest = strstr(line, SKIP PREFIX))) {
        rest += strlen(SKIP);
        add_note(scan, next_word(&rest), "was skipped");
        scan->pending = NULL;
    } else if (name) {
        if (scan->doubt.kind)
            return -1;
        drop_pending(scan);
        rest = line + (name - line);
        scan->is_running = strchr(rest, '\t');
        scan->pending = next_word(&rest);
        scan->crash = scan->exit_status = NULL;
        if (!read_rest_of_result(scan, rest, true))
            read_sign_of_failure(scan, rest + strspn(rest, BLANKS));
    } else if (!scan->pending || !read_rest_of_result(scan, line, false)) {
        read_other_line(scan, line);
    }
    if (scan->output->results.count <= MAX_RESULTS)
        return 0;
    return error_set(&scan->doubt, ERROR_TOO_LARGE,
                     "The file has more than the limit of %d results; split it.", MAX_RESULTS);
}

int go_lines_read(struct reading *reading, struct arena *arena, char *text,
                  struct go_output *output)
{
    struct scan scan = {.reading = reading, .arena = arena, .output = output};
    *output = (struct go_output){.keys = strings_from_words(arena, "pkg machine goos goarch cpu")};
    int failed = 0;
    while (!failed && text) {
        scan.line++;
        failed = read_line(&scan, strsep(&text, "\n"));
    }
    /* A test program that is run by itself prints no line about its package. */
    if (!failed && (!scan.doubt.kind || scan.crash))
        end_package(&scan, NULL, true, "");
    if (!scan.doubt.kind)
        return 0;
    *reading->error = scan.doubt;
    return -1;
}
