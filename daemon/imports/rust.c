/* What cargo bench prints: the lines of Rust's own harness, and those of Criterion. One log may
 * have both. */
#include "imports/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WARMING_UP ": Warming up for "

struct scan {
    struct reading *reading;
    size_t line;
    const char *previous;   /* the last line that may be a name */
    struct draft *open;     /* it has started and has no result yet */
    struct draft *last;     /* the last with a result */
    struct draft *panicked; /* whose message the next line is */
    size_t ignored;
    /* Progress goes to standard error, which a log may have after the result. */
    struct index unannounced;
};

/* It counts as failed until its result comes. */
static struct draft *start_run(struct scan *scan, const char *name)
{
    struct reading *reading = scan->reading;
    struct draft *draft = index_get(&reading->drafts_by_key, name);
    if (draft && draft->run.state != RUN_DONE)
        return scan->open = draft;
    if ((draft = reading_add_run(reading, name))) {
        draft_fail(draft, "it started, and the output has no result for it");
        index_set(draft->arena, &reading->drafts_by_key, arena_strdup(draft->arena, name), draft);
    }
    return scan->open = draft;
}

static struct draft *end_run(struct scan *scan)
{
    struct draft *draft = scan->last = scan->open;
    scan->open = NULL;
    draft->run.state = RUN_DONE;
    draft->run.error = NULL;
    return draft;
}

/* Reads "[LOW UNIT ESTIMATE UNIT HIGH UNIT]". */
static bool parse_estimate(char *text, struct given_figure figures[3])
{
    text += string_count_spaces(text);
    if (*text++ != '[' || !strchr(text, ']'))
        return false;
    *strchr(text, ']') = '\0';
    for (int i = 0; i < 3; i++) {
        char *end = text;
        double value = text ? strtod(text, &end) : 0;
        if (end == text || *end != ' ')
            return false;
        text = end + string_count_spaces(end);
        figures[i] = (struct given_figure){strsep(&text, " "), .value = value};
    }
    return true;
}

static int read_criterion_time(struct scan *scan, char *line, char *label)
{
    struct given_figure figures[3];
    if (!parse_estimate(label + strlen("time:"), figures))
        return reading_refuse_line(scan->reading, scan->line,
                                   "the time is not three numbers such as 1.5, each with a unit");
    *label = '\0';
    /* A long name has a line of its own. */
    const char *name = *string_trim(line) ? string_trim(line) : scan->previous;
    struct arena *arena = scan->reading->arena;
    if (!index_get(&scan->reading->drafts_by_key, name))
        index_set(arena, &scan->unannounced, arena_strdup(arena, name), scan);
    if (!start_run(scan, name))
        return -1;
    struct draft *draft = end_run(scan);
    if (draft_add_given_at(scan->reading, draft, figures[1], scan->line))
        return -1;
    if (isnan(draft->run.time_ns.median))
        return 0;
    draft->run.time_ns.ci_low = figures[0].value * unit_in_nanoseconds(figures[0].unit);
    draft->run.time_ns.ci_high = figures[2].value * unit_in_nanoseconds(figures[2].unit);
    draft_warn(draft, "Criterion prints no median, so its estimate of the time stands in");
    return 0;
}

/* Reads "1,234.5 ns/iter (+/- 6.7) = 89 MB/s", whose first figure is a median. */
static int read_harness_result(struct scan *scan, char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != ',' || strspn(from + 1, "0123456789") != 3)
            *to++ = *from;
    *to = '\0';
    char *rest;
    double value = strtod(text, &rest);
    char *spread = strstr(rest, " (+/- ");
    if (rest == text || *rest != ' ' || !spread)
        return reading_refuse_line(scan->reading, scan->line,
                                   "the result is not like 1,234.5 ns/iter (+/- 6.7)");
    *spread++ = '\0';
    struct draft *draft = end_run(scan);
    struct given_figure figure = {string_trim(rest), .value = value};
    if (draft_add_given_at(scan->reading, draft, figure, scan->line))
        return -1;
    const char *rate = strstr(spread, ") = ");
    if (rate && string_ends_with(rate, " MB/s"))
        draft_set_counter(draft, "bytes_per_second", strtod(rate + strlen(") = "), NULL) * 1e6);
    return 0;
}

/* `line` is "NAME ... OUTCOME". */
static int read_test(struct scan *scan, char *line)
{
    char *dots = strstr(line, " ...");
    char *outcome = string_trim(dots + strlen(" ..."));
    *dots = '\0';
    scan->ignored += string_starts_with(outcome, "ignored");
    if (string_is(outcome, "ok") || string_starts_with(outcome, "ignored"))
        return 0;
    if (!start_run(scan, string_trim(line)))
        return -1;
    char *result = strstr(outcome, "bench:");
    if (string_is(outcome, "FAILED"))
        draft_fail(scan->open, "it failed");
    return result ? read_harness_result(scan, result + strlen("bench:")) : 0;
}

static void read_remark(struct scan *scan, char *line)
{
    struct reading *reading = scan->reading;
    if (scan->panicked)
        draft_fail(scan->panicked, arena_printf(reading->arena, "it panicked: %.500s", line));
    scan->panicked = NULL;
    const char *panic = strstr(line, " panicked at ");
    const char *count = strstr(line, " outliers among ");
    if (string_starts_with(line, "---- ") && string_ends_with(line, " stdout ----")) {
        line[strlen(line) - strlen(" stdout ----")] = '\0';
        struct draft *draft = index_get(&reading->drafts_by_key, line + strlen("---- "));
        scan->open = draft && draft->run.state != RUN_DONE ? draft : NULL;
    } else if (panic && scan->open) {
        draft_fail(scan->open, arena_printf(reading->arena, "it%.500s", panic));
        scan->panicked = string_ends_with(line, ":") ? scan->open : NULL;
    } else if (count && scan->last) {
        double samples = strtod(count + strlen(" outliers among "), NULL);
        scan->last->run.source_sample_count = isfinite(samples) ? samples : NAN;
    } else if (panic || string_starts_with(line, "error: ")) {
        reading_note_other_line(reading, "cargo bench printed", line);
    }
}

/* Where "time:   [" starts. The lines that give a change have it too, with percentages. */
static char *find_label(char *line, const char *label)
{
    char *found = NULL;
    for (char *at = line; (at = strstr(at, label)); at++)
        if ((at == line || at[-1] == ' ') &&
            at[strlen(label) + strspn(at + strlen(label), " ")] == '[')
            found = at;
    return found && !strchr(found, '%') ? found : NULL;
}

static int read_line(struct scan *scan, char *line)
{
    char *warming = string_starts_with(line, "Benchmarking ") ? strstr(line, WARMING_UP) : NULL;
    char *time = find_label(line, "time:");
    struct given_figure rates[3];
    if (warming && warming >= line + strlen("Benchmarking ")) {
        *warming = '\0';
        const char *name = line + strlen("Benchmarking ");
        if (!index_get(&scan->unannounced, name) && !start_run(scan, name))
            return -1;
    } else if (time) {
        return read_criterion_time(scan, line, time);
    } else if (find_label(line, "thrpt:") == line && scan->last) {
        if (!parse_estimate(line + strlen("thrpt:"), rates))
            return reading_refuse_line(scan->reading, scan->line,
                                       "thrpt is not three numbers such as 1.5, each with a unit");
        rates[1].better = BETTER_HIGHER;
        return draft_add_given_at(scan->reading, scan->last, rates[1], scan->line);
    } else if (string_starts_with(line, "test ") && strstr(line + strlen("test "), " ...")) {
        return read_test(scan, line + strlen("test "));
    } else if (scan->open && strstr(line, "bench: ") && strstr(line, "/iter")) {
        /* The benchmark printed something between its name and its result. */
        return read_harness_result(scan, strstr(line, "bench: ") + strlen("bench:"));
    } else {
        read_remark(scan, line);
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(scratch);
    struct scan scan = {reading, .previous = ""};
    for (char *rest = arena_strdup(&scratch, text); rest;) {
        char *line = string_trim(strsep(&rest, "\n"));
        scan.line++;
        if (read_line(&scan, line))
            return -1;
        scan.previous = *line && !string_starts_with(line, "Benchmarking ") ? line : scan.previous;
    }
    if (scan.ignored)
        strings_add_note(reading->arena, &reading->notes,
                         "tests that were ignored: %zu. cargo bench ignores every plain test",
                         scan.ignored);
    return 0;
}

static bool is_criterion(const char *text)
{
    return reading_has_line(text, "", "time:   [") ||
           reading_has_line(text, "Benchmarking ", WARMING_UP);
}

static bool is_harness(const char *text)
{
    return reading_has_line(text, "test ", " ... bench:") ||
           reading_has_line(text, "bench: ", "/iter") ||
           reading_has_line(text, "test result: ", " measured");
}

const struct tool criterion_tool = {
    .name = "criterion", .recognise = is_criterion, .read_text = read_text};
const struct tool cargo_bench_tool = {
    .name = "cargo-bench", .recognise = is_harness, .read_text = read_text};
