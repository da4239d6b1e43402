/* elbencho's table of results, from the terminal or --resfile, in versions 1 to 3. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/elbencho.h"
#include "os/secret.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct scan {
    struct reading *reading;
    struct arena *arena;
    struct arena *phase_arena;
    struct elbencho_phase start; /* only what all phases of this start of elbencho share */
    struct elbencho_phase phase; /* its operation is NULL between phases */
    struct short_text previous;
    size_t tables;
    bool has_table; /* since the command or the settings were given */
};

static bool recognise(const char *text)
{
    return reading_has_line(text, "OPERATION", "FIRST DONE");
}

/* Takes 312us, 14.5ms, 2m3.241s or 1h2m3s. A number without a unit counts in `unit`. */
static double read_duration(const char *text, double unit)
{
    if (!isnan(report_number(text)))
        return report_number(text) * unit;
    double total = *text ? 0 : NAN;
    while (*text && !isnan(total)) {
        if (!isdigit((unsigned char)*text))
            return NAN;
        char *end;
        double value = strtod(text, &end);
        size_t length = strcspn(end, "0123456789");
        total += value * reading_nanoseconds_per(short_printf("%.*s", (int)length, end).text);
        text = end + length;
    }
    return round(total);
}

static int end_phase(struct scan *scan)
{
    int failed =
        scan->phase.operation && elbencho_add_phase(scan->reading, &scan->phase, &scan->previous);
    scan->phase.operation = NULL;
    arena_fini(scan->phase_arena);
    return failed ? -1 : 0;
}

/* "[ min=108us avg=469us max=14.5ms ]" or "[ 1%<=215 50%<=512 ]" */
static void read_latencies(struct scan *scan, struct figures *latency, struct strings words)
{
    FOR_EACH (word, words) {
        const char *value = strchr(*word, '=');
        if (value)
            elbencho_set_latency(scan->phase_arena, latency,
                                 short_printf("%.*s", (int)strcspn(*word, "%="), *word).text,
                                 read_duration(value + 1, MICROSECOND));
    }
}

static bool has_any(struct strings words, const char *a, const char *b)
{
    return strings_has(words, a) || strings_has(words, b);
}

/* Labels have changed often, as from "Total files" to "Files total", but their words have not.
 * Gives -1 for a label that is none of the figures. */
static int figure_named(struct strings label)
{
    bool is_total = has_any(label, "total", "Total");
    const char *first = label.items[string_is(label.items[0], "Total") && label.count > 1];
    if (strings_has(label, "MiB/s"))
        return is_total ? -1 : ELBENCHO_BYTE_RATE;
    if (string_is(first, "IOPS"))
        return is_total ? -1 : ELBENCHO_IOPS;
    if (string_is(first, "MiB"))
        return ELBENCHO_BYTES;
    if (string_ends_with(first, "/s"))
        return ELBENCHO_ENTRY_RATE;
    return (is_total || has_any(label, "write", "read")) && !string_is(first, "IOs")
               ? ELBENCHO_ENTRIES
               : -1;
}

static bool read_row(struct scan *scan, const char *title, struct strings label,
                     struct strings values)
{
    struct elbencho_phase *phase = &scan->phase;
    struct elbencho_work *work = has_any(label, "read", "rd") ? &phase->reads : &phase->work;
    bool is_list = values.count && *values.items[0] == '[';
    if (is_list && has_any(label, "lat", "latency") && !has_any(label, "hist", "svc")) {
        bool is_io = string_is(label.items[0], "IO");
        read_latencies(scan, is_io ? &work->io_latency : &work->entry_latency, values);
        return true;
    }
    bool is_cpu = string_is(label.items[0], "CPU");
    int figure = is_list ? -1 : figure_named(label);
    if (figure < 0 && !is_cpu) {
        report_add_note(scan->reading, "a row that is left out", title);
        return true;
    }
    if (values.count != 2 || isnan(report_number(values.items[0]) + report_number(values.items[1])))
        return false;
    if (is_cpu)
        phase->cpu_percent = report_number(values.items[ELBENCHO_LAST]);
    /* With --dirstats the rows about directories follow those about files, which count. */
    double unit = figure == ELBENCHO_BYTE_RATE || figure == ELBENCHO_BYTES ? MIB : 1;
    for (size_t i = 0; i < ELBENCHO_COLUMN_COUNT && !is_cpu; i++)
        if (isnan(work->figures[figure][i]))
            work->figures[figure][i] = report_number(values.items[i]) * unit;
    return true;
}

/* "WRITE  Elapsed time : 2m3.241s  2m5.755s" starts a phase, and its other rows are indented. */
static int read_table_line(struct scan *scan, char *line, size_t number)
{
    char *rest = line;
    const char *title = string_trim(strsep(&rest, ":"));
    bool is_first = strstr(title, " Elapsed ");
    if (is_first && end_phase(scan))
        return -1;
    LOCAL_ARENA(scratch);
    struct strings label = report_words(&scratch, title), values = report_words(&scratch, rest);
    if (is_first) {
        scan->phase = scan->start;
        scan->phase.operation = arena_strdup(scan->phase_arena, label.items[0]);
        for (size_t i = 0; i < ELBENCHO_COLUMN_COUNT && values.count == 2; i++)
            scan->phase.time_ns[i] =
                read_duration(values.items[i], string_ends_with(title, " ms") ? MILLISECOND : NAN);
        return reading_check_time_at(scan->reading, number, "the elapsed time",
                                     scan->phase.time_ns[ELBENCHO_LAST]);
    }
    if (!label.count || read_row(scan, title, label, values))
        return 0;
    return reading_refuse_line(scan->reading, number,
                               "the row does not have two numbers such as 1500");
}

/* A command's own iterations are samples, and so are its repetitions. Tables whose options are not
 * known may be of anything, so they stay apart. */
static void begin_table(struct scan *scan)
{
    if (scan->has_table)
        scan->start = elbencho_phase_of(NULL);
    scan->has_table = true;
    scan->previous = (struct short_text){0};
    scan->start.series = scan->start.command.count
                             ? strings_join(scan->arena, scan->start.command, " ")
                             : arena_printf(scan->arena, "%zu", ++scan->tables);
    scan->start.series = arena_strdup(scan->arena, secret_digest(scan->start.series).text);
}

static void set_options(struct scan *scan, struct strings command, const char *settings)
{
    scan->has_table = false;
    scan->start = elbencho_phase_of(NULL);
    scan->start.series = "";
    scan->start.command = command;
    scan->start.settings = settings;
}

/* The command as --resfile has it, or after a shell's prompt. */
static const char *find_command(const char *line)
{
    if (string_starts_with(line, "COMMAND LINE:"))
        return strchr(line, ':') + 1;
    const char *command = strstr(line, "elbencho -");
    return command && !strpbrk(command, "$`\\") ? command : NULL;
}

static int read_line(struct scan *scan, char *line, size_t number)
{
    static const char sweep[] = "Working on "; /* from the script mtelbencho.sh */
    bool is_indented = *line == ' ' || *line == '\t';
    line = string_trim(line);
    bool is_error = string_starts_with(line, "ERROR");
    bool is_warning = string_starts_with(line, "WARNING") || string_starts_with(line, "NOTE");
    const char *colon = strchr(line, ':');
    bool is_row = colon && !is_error && !is_warning &&
                  (memmem(line, (size_t)(colon - line), " Elapsed ", strlen(" Elapsed ")) ||
                   (scan->phase.operation && (is_indented || (colon > line && colon[-1] == ' '))));
    if (is_row && scan->has_table)
        return read_table_line(scan, line, number);
    if (is_warning)
        report_add_note(scan->reading, "elbencho says", line);
    if (is_warning || !*line)
        return 0;
    if (end_phase(scan))
        return -1;
    if (is_error)
        return elbencho_add_failure(scan->reading, &scan->start, line);
    if (string_starts_with(line, "OPERATION") && strstr(line, "FIRST DONE")) {
        begin_table(scan);
    } else if (find_command(line)) {
        set_options(scan, report_words(scan->arena, find_command(line)), NULL);
    } else if (string_starts_with(line, "ISO DATE") && colon) {
        elbencho_set_time(scan->reading, colon + 1 + strspn(colon + 1, " "));
    } else if (string_starts_with(line, sweep)) {
        struct strings words = report_words(scan->arena, line + strlen(sweep));
        const char *folder = strrchr(words.items[0], '/');
        if (words.count > 2)
            set_options(scan, (struct strings){0},
                        arena_printf(scan->arena, "%s threads=%s",
                                     folder ? folder + 1 : words.items[0], words.items[2]));
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    LOCAL_ARENA(phase_arena);
    struct scan scan = {reading, &arena, .phase_arena = &phase_arena};
    set_options(&scan, (struct strings){0}, NULL);
    size_t number = 0;
    for (char *rest = arena_strdup(&arena, text); rest;)
        if (read_line(&scan, strsep(&rest, "\n"), ++number))
            return -1;
    return end_phase(&scan);
}

const struct tool elbencho_table_tool = {
    .name = "elbencho", .recognise = recognise, .read_text = read_text, .has_no_iterations = true};
