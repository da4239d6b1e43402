/* mdtest's report. Each operation is a run, whose time is that of one operation at the mean rate of
 * all tasks together. The report has only a summary of the iterations. */
#include "base/clock.h"
#include "imports/report_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct naming_option naming_options[] = {
    {"api=", "-a"},
    {"branches=", "-b"},
    {"depth=", "-z"},
    {"write=", "-w"},
    {"read=", "-e"},
    {"stride=", "-N"},
    {"unique_dir", "-u"},
    {"leaves_only", "-L"},
    {"shared_file", "-S"},
    {"collective", "-c"},
    {"no_barriers", "-B"},
    {"mknod", "-k"},
    {"sync_file", "-y"},
    {"sync_phase", "-Y"},
    {"random", "-R"},
    {"stonewall=", "-W"},
    {"direct", "--posix.odirect"},
    {0},
};

enum table { NO_TABLE, RATES, TIMES };

/* One start of mdtest. It may try several numbers of tasks, each with its own tables. */
struct scan {
    struct reading *reading;
    struct arena *arena;
    struct strings command;
    const char *path;
    const char *nodes;
    const char *tasks;
    const char *items;
    size_t number; /* counts the tests of the file */
    enum table table;
    bool has_rates;
    bool awaits_summary;
    const char *error;
};

static bool recognise(const char *text)
{
    return reading_has_line(text, "mdtest", " was launched with ") ||
           (reading_has_line(text, "SUMMARY", "(of ") && strstr(text, "Std Dev"));
}

static struct draft *draft_of(struct scan *scan, const char *operation)
{
    LOCAL_TEXT(key);
    text_addf(&key, "%zu\n%.200s", scan->number, operation);
    const char *counts[][2] = {
        {"tasks", scan->tasks}, {"nodes", scan->nodes}, {"items", scan->items}};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i][1])
            text_addf(&key, " %s=%.20s", counts[i][0], counts[i][1]);
    command_add_options(&key, scan->command, naming_options);
    struct draft *draft = reading_find_run(scan->reading, key.data, strchr(key.data, '\n') + 1);
    if (draft && !draft->run.conditions.count)
        map_set(draft->arena, &draft->run.conditions, "path",
                value_of_text(arena_printable(draft->arena, scan->path)));
    return draft;
}

static int end_test(struct scan *scan)
{
    if (scan->awaits_summary) {
        struct draft *draft = draft_of(scan, "test");
        if (!draft)
            return -1;
        draft_fail(draft, scan->error ? scan->error : "the output ends before its summary");
    }
    scan->number++;
    scan->table = NO_TABLE;
    scan->has_rates = scan->awaits_summary = false;
    return 0;
}

static void set_rates(struct draft *draft, double max, double min, double mean)
{
    struct summary *time = &draft->run.time_ns;
    draft->run.io_operations_per_second = mean;
    time->median = SECOND / mean;
    time->min = SECOND / max;
    time->max = SECOND / min;
    draft_set_counter(draft, "max_operations_per_second", max);
    draft_set_counter(draft, "min_operations_per_second", min);
}

/* A table of times has the seconds of a whole phase, even where its title says ms/op. */
static int add_figures(struct scan *scan, const char *operation, const double *figures)
{
    struct reading *reading = scan->reading;
    bool only_times = scan->table == TIMES && !scan->has_rates;
    struct draft *draft =
        draft_of(scan, only_times ? arena_printf(scan->arena, "%s (phase)", operation) : operation);
    if (!draft)
        return -1;
    if (scan->table == RATES) {
        set_rates(draft, figures[0], figures[1], figures[2]);
        strings_add_once(reading->arena, &reading->notes,
                         "times are for one operation at mdtest's mean rate, which is the IOPS");
    } else if (only_times) {
        struct summary *time = &draft->run.time_ns;
        time->max = figures[0] * SECOND;
        time->min = figures[1] * SECOND;
        time->mean = figures[2] * SECOND;
        time->stddev = figures[3] * SECOND;
    } else {
        draft_set_counter(draft, "phase_ns", round(figures[2] * SECOND));
    }
    return 0;
}

static bool is_figure(const char *word)
{
    return isdigit((unsigned char)*word) || string_is(word, "NA") ||
           string_is(word + (*word == '-'), "nan") || string_is(word, "inf");
}

/* "File stat : MAX MIN MEAN DEVIATION". Some versions put three figures of single tasks first. */
static int read_row(struct scan *scan, char *line, size_t number)
{
    LOCAL_ARENA(scratch);
    for (char *colon; (colon = strchr(line, ':'));)
        *colon = ' ';
    struct strings words = report_words(&scratch, line);
    struct strings name = {words.items, .count = 0};
    while (name.count < words.count && !is_figure(words.items[name.count]))
        name.count++;
    size_t count = words.count - name.count;
    double figures[4];
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        figures[i] = count >= 4 ? report_number(words.items[words.count - 4 + i]) : NAN;
    double mean = figures[2];
    if ((count != 4 && count != 7) || isnan(mean) || (mean > 0 && (mean < 1e-6 || mean > 1e15)))
        return reading_refuse_line(scan->reading, number,
                                   "the row is cut short, or its mean is no number such as 1.5");
    const char *operation = strings_join(&scratch, name, " ");
    if (mean > 0)
        return add_figures(scan, operation, figures);
    if (scan->table == RATES || !scan->has_rates)
        report_add_note(scan->reading, "left out, since mdtest reports 0 for it", operation);
    return 0;
}

/* "-- started at 09/20/2017 10:31:02 --". The month is first in any locale. */
static void set_time(struct scan *scan, struct strings words)
{
    const char *date = words.count > 4 && strlen(words.items[3]) == 10 ? words.items[3] : NULL;
    if (scan->reading->date != DATE_KNOWN)
        reading_set_time(scan->reading, date
                                            ? arena_printf(scan->arena, "%s-%.2s-%.2sT%s", date + 6,
                                                           date, date + 3, words.items[4])
                                            : "");
}

static int read_line(struct scan *scan, char *line, size_t number)
{
    struct reading *reading = scan->reading;
    if (report_is_error(line) || strstr(line, "WARNING")) {
        report_add_note(reading, "mdtest says", line);
        if (report_is_error(line) && !scan->error)
            scan->error = arena_printf(scan->arena, "%.500s", line);
    } else if (string_starts_with(line, "-- started at ")) {
        set_time(scan, report_words(scan->arena, line));
    } else if (string_starts_with(line, "mdtest") && strstr(line, " was launched with ")) {
        if (end_test(scan))
            return -1;
        struct strings words = report_words(scan->arena, line);
        *scan = (struct scan){reading, scan->arena, .number = scan->number, .awaits_summary = true};
        scan->nodes = words.count > 8 ? words.items[8] : NULL;
        if (string_starts_with(line, "mdtest-"))
            reading_set_version(reading, words.items[0] + strlen("mdtest-"));
    } else if (string_starts_with(line, "Command line used:")) {
        scan->command = report_words(scan->arena, strchr(line, ':') + 1);
    } else if (string_starts_with(line, "Path") && strchr(line, ':')) {
        scan->path = arena_printf(scan->arena, "%.500s", string_trim(strchr(line, ':') + 1));
    } else if (string_starts_with(line + strspn(line, "0123456789"), " tasks, ")) {
        if (scan->tasks && end_test(scan))
            return -1;
        struct strings words = report_words(scan->arena, line);
        scan->tasks = words.items[0];
        scan->items = words.count > 2 ? words.items[2] : NULL;
        scan->awaits_summary = true;
    } else if (string_starts_with(line, "SUMMARY")) {
        enum table table = string_starts_with(line, "SUMMARY time") ? TIMES : RATES;
        scan->number += scan->table == TIMES || scan->table == table;
        scan->has_rates = table == RATES || scan->table == RATES;
        scan->table = table;
        scan->awaits_summary = false;
    } else if (scan->table &&
               (string_starts_with(line, "Directory ") || string_starts_with(line, "File ") ||
                string_starts_with(line, "Tree "))) {
        return read_row(scan, line, number);
    } else if (string_starts_with(line, "-- finished at ")) {
        return end_test(scan);
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct scan scan = {reading, .arena = &arena};
    size_t number = 0;
    for (char *rest = arena_strdup(&arena, text); rest;)
        if (read_line(&scan, string_trim(strsep(&rest, "\n")), ++number))
            return -1;
    return end_test(&scan);
}

const struct tool mdtest_tool = {
    .name = "mdtest", .recognise = recognise, .read_text = read_text, .has_no_iterations = true};
