/* IOR's report, as text or with summaryFormat=JSON or CSV. Each operation of a test is a run, and
 * each iteration a sample. All three have the same rows, under slightly different names. */
#include "base/clock.h"
#include "base/numbers.h"
#include "imports/csv.h"
#include "imports/report_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS = 200, MAX_LINES_BEFORE_CSV = 50 };

/* Only the command shows these. */
static const struct naming_option naming_options[] = {
    {"direct", "--posix.odirect -B useO_DIRECT=1"},
    {"fsync", "-e"},
    {"fsync_per_write", "-Y"},
    {"unique_dir", "-u"},
    {0},
};

struct test {
    struct reading *reading;
    struct arena *arena;
    struct strings command;
    const char *host;
    struct map settings;
    size_t number;      /* counts the tests of the file */
    bool has_begun;     /* its table was announced */
    bool has_rows;      /* that is about all tests since the command */
    size_t first_draft; /* the first of its runs */
    const char *error;
    struct strings warnings;
};

/* The value under the first of the names, which | separates. */
static const char *value_of(struct map values, const char *names)
{
    for (size_t length; (length = strcspn(names, "|")); names += length + (names[length] == '|'))
        FOR_EACH (entry, values)
            if (strncmp(entry->name, names, length) == 0 && !entry->name[length])
                return value_text(entry->value);
    return NULL;
}

static double number_of(struct map values, const char *names)
{
    return report_number(value_of(values, names));
}

static void add_count(struct text *name, const char *key, const char *value)
{
    if (value && strtod(value, NULL) > 0)
        text_addf(name, " %s=%.0f", key, strtod(value, NULL));
}

/* `value` is such as "1 MiB" or "262144 bytes". Without it, `bytes` counts. */
static void add_size(struct text *name, const char *key, const char *value, double bytes)
{
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    bytes = value ? strtod(value, &unit) : bytes;
    const char *prefix = unit && *unit == ' ' && unit[1] ? strchr(prefixes, unit[1]) : NULL;
    bytes *= prefix ? pow(1024, (double)(prefix - prefixes + 1)) : 1;
    if (prefix && strchr(value, '.')) /* IOR has rounded it */
        text_addf(name, " %s=%g%ciB", key, strtod(value, NULL), *prefix);
    else if (bytes > 0 && bytes < 1e18)
        text_addf(name, " %s=%s", key, units_size_exact((int64_t)round(bytes)).text);
}

static void add_name(struct text *name, const struct test *test, struct map row)
{
    struct map settings = test->settings;
    const char *api = value_of(settings, "api") ? value_of(settings, "api") : value_of(row, "API");
    const char *tasks = value_of(settings, "tasks|clients");
    const char *per_node = tasks && strchr(tasks, '(') ? strchr(tasks, '(') + 1 : NULL;
    const char *order = value_of(settings, "ordering in a file");
    const char *reorder = value_of(settings, "ordering inter file");
    if (api)
        text_addf(name, " api=%.*s", (int)strcspn(api, " "), api);
    add_count(name, "tasks", tasks ? tasks : value_of(row, "numTasks|#Tasks"));
    add_count(name, "per_node", per_node ? per_node : value_of(settings, "clients per node"));
    add_size(name, "xfer", value_of(settings, "xfersize"),
             fmax(number_of(row, "xfer(KiB)|xferKiB") * KIB, number_of(row, "xsize")));
    add_size(name, "block", value_of(settings, "blocksize"),
             fmax(number_of(row, "block(KiB)|blockKiB") * KIB, number_of(row, "blksiz")));
    add_size(name, "size", value_of(settings, "aggregate filesize"), NAN);
    if (string_is(value_of(settings, "access"), "file-per-process") || number_of(row, "fPP") > 0)
        text_add(name, " file_per_process");
    if (string_is(value_of(settings, "type"), "collective") ||
        (value_of(settings, "access") && strstr(value_of(settings, "access"), "collective")))
        text_add(name, " collective");
    if (order && strstr(order, "random"))
        text_add(name, " random");
    if (reorder && !string_starts_with(reorder, "no "))
        text_add(name, strstr(reorder, "random") ? " reorder=random" : " reorder=constant");
    add_count(name, "stonewall", value_of(settings, "stonewallingTime"));
    command_add_options(name, test->command, naming_options);
}

static struct draft *draft_of(struct test *test, const char *operation, struct map row)
{
    struct reading *reading = test->reading;
    LOCAL_TEXT(key);
    text_addf(&key, "%zu %g\n%.100s", test->number, number_of(row, "Test#"), operation);
    add_name(&key, test, row);
    struct draft *draft = reading_find_run(reading, key.data, strchr(key.data, '\n') + 1);
    if (!draft || draft->run.conditions.count)
        return draft;
    const char *path = arena_printable(draft->arena, value_of(test->settings, "test filename"));
    map_set(draft->arena, &draft->run.conditions, "path", value_of_text(path));
    draft->host = arena_strdup(draft->arena, test->host);
    draft->run.direction = string_is(operation, "read")    ? IO_READ
                           : string_is(operation, "write") ? IO_WRITE
                                                           : IO_UNKNOWN;
    if (draft->run.direction && value_of(test->settings, "stonewallingTime"))
        draft_warn(draft, "stonewalling sets its time, so judge it by bandwidth");
    return draft;
}

/* Gives NULL, or what is wrong with the row. The error is set if that is empty. */
static const char *add_row(struct test *test, struct map row)
{
    const char *operation = value_of(row, "access");
    double time = number_of(row, "total(s)|totalTime") * SECOND;
    double rate = number_of(row, "bw(MiB/s)|bwMiB") * MIB;
    const char *flaw = reading_time_flaw(test->arena, "the total time", time);
    if (flaw || !operation)
        return flaw ? flaw : "a result has no access";
    if (isnan(rate) && !string_is(operation, "remove"))
        return "the bandwidth is missing, or no number such as 1.5";
    struct draft *draft = draft_of(test, operation, row);
    if (!draft)
        return "";
    test->has_rows = true;
    draft_add_sample(draft, time);
    draft_add_figure(draft, "bytes_per_second", round(rate));
    draft_add_figure(draft, "io_operations_per_second", number_of(row, "IOPS|iops"));
    /* IOR's latency is the fastest task's time over the transfers of one block, however many
     * segments there are. So it is no latency of an operation. */
    static const char *const times[][2] = {{"reported_latency_ns", "Latency(s)|Latency|latency"},
                                           {"open_ns", "open(s)|openTime"},
                                           {"transfer_ns", "wr/rd(s)|wrRdTime"},
                                           {"close_ns", "close(s)|closeTime"}};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        draft_add_figure(draft, times[i][0], round(number_of(row, times[i][1]) * SECOND));
    return NULL;
}

/* The summary counts only where the iterations are not there. */
static const char *add_summary(struct test *test, struct map row)
{
    double time = number_of(row, "Mean(s)") * SECOND;
    double rate = number_of(row, "Mean(MiB)") * MIB;
    if (isnan(rate))
        return "Mean(MiB) is missing, or no number such as 1.5";
    struct draft *draft = draft_of(test, value_of(row, "Operation"), row);
    if (!draft)
        return "";
    draft->may_lack_time = true;
    draft->run.time_ns.mean = time;
    draft_set_counter(draft, "bytes_per_second", round(rate));
    draft_set_counter(draft, "io_operations_per_second", number_of(row, "Mean(OPs)"));
    return NULL;
}

static int end_test(struct test *test)
{
    struct reading *reading = test->reading;
    for (size_t i = test->first_draft; i < reading->drafts.count; i++)
        FOR_EACH (warning, test->warnings)
            draft_warn(reading->drafts.items[i], *warning);
    if (test->error || (test->has_begun && test->first_draft == reading->drafts.count)) {
        struct draft *draft = draft_of(test, "test", (struct map){0});
        if (!draft)
            return -1;
        draft_fail(draft, test->error ? test->error : "the output ends before its results");
    }
    *test = (struct test){reading,
                          test->arena,
                          test->command,
                          test->host,
                          .number = test->number + 1,
                          .has_rows = test->has_rows,
                          .first_draft = reading->drafts.count};
    return 0;
}

static void set_setting(struct test *test, const char *key, const char *value)
{
    if (string_is(key, "Command line") || string_is(key, "Command line used")) {
        test->command = report_words(test->arena, value);
    } else if (string_is(key, "Machine")) { /* the system's name, and then the host's */
        struct strings words = report_words(test->arena, value);
        test->host = words.count > 1 ? words.items[1] : NULL;
    } else if (string_is(key, "Began") || string_is(key, "Run began")) {
        report_set_time(test->reading, value);
    } else if (test->settings.count < MAX_SETTINGS && strlen(value) < 500) {
        map_set(test->arena, &test->settings, key, value_of_text(value));
    }
}

static struct map row_of(struct arena *arena, struct strings heading, struct strings cells)
{
    struct map row = {0};
    for (size_t i = 0; i < heading.count && i < cells.count && i < MAX_SETTINGS; i++)
        LIST_ADD(arena, &row, {heading.items[i], value_of_text(cells.items[i])});
    return row;
}

/* IOR 2 writes "Max (MiB)" and "Std Dev". */
static struct strings read_heading(struct arena *arena, const char *line)
{
    struct strings heading = {0};
    struct strings words = report_words(arena, line);
    FOR_EACH (word, words) {
        const char **last = heading.count ? &heading.items[heading.count - 1] : NULL;
        if (last && (**word == '(' || string_is(*word, "Dev")))
            *last = arena_printf(arena, "%.100s%s", *last, *word);
        else
            LIST_ADD(arena, &heading, *word);
    }
    return heading;
}

static const char *read_row(struct test *test, struct strings heading, const char *line)
{
    LOCAL_ARENA(scratch);
    struct strings cells = report_words(&scratch, line);
    if (string_is(heading.items[0], "Operation"))
        return test->has_rows ? NULL : add_summary(test, row_of(&scratch, heading, cells));
    /* Some versions give this row too few dashes. It ends with its time and iteration. */
    if (string_is(cells.items[0], "remove") && cells.count > 3) {
        heading = report_words(&scratch, "access total(s)");
        cells =
            (struct strings){(const char *[]){"remove", cells.items[cells.count - 2]}, .count = 2};
        return add_row(test, row_of(&scratch, heading, cells));
    }
    if (cells.count < heading.count)
        return "the row has fewer columns than its heading, so it is cut short";
    return add_row(test, row_of(&scratch, heading, cells));
}

static bool is_row(const char *line)
{
    size_t length = strcspn(line, " \t");
    const char *next = line + length + strspn(line + length, " \t");
    return strchr("0123456789-.", *next) && *next &&
           choice_find((const char *[]){"write", "read", "remove", NULL},
                       short_printf("%.*s", (int)length, line).text) >= 0;
}

static void read_other_line(struct test *test, char *line)
{
    struct reading *reading = test->reading;
    bool is_error = report_is_error(line);
    if (is_error && !test->error)
        test->error = arena_printf(test->arena, "%.500s", line);
    if (is_error || strstr(line, "WARNING")) {
        report_add_note(reading, "IOR says", line);
        if (test->warnings.count < 10)
            strings_add_note(reading->arena, &test->warnings, "%.500s", line);
    } else if (string_starts_with(line, "Using stonewalling = ")) {
        set_setting(test, "stonewallingTime", strchr(line, '=') + 1);
    } else if (strpbrk(line, ":=")) {
        char *value = line;
        const char *key = string_trim(strsep(&value, ":="));
        set_setting(test, key, string_trim(value));
    }
}

static bool starts_test(const char *line)
{
    return string_starts_with(line, "TestID") || string_is(line, "Summary:") ||
           string_is(line, "Options:") ||
           (string_starts_with(line, "Test ") && strstr(line, " started"));
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct test test = {reading, .arena = &arena};
    struct strings heading = {0};
    size_t number = 0;
    for (char *rest = arena_strdup(&arena, text); rest;) {
        char *line = string_trim(strsep(&rest, "\n"));
        number++;
        bool is_title = string_starts_with(line, "IOR-") && strstr(line, ": MPI");
        bool is_table = string_starts_with(line, "access ") && strstr(line, "bw(MiB/s)");
        bool has_results = test.first_draft < reading->drafts.count;
        bool is_next =
            (starts_test(line) && (test.has_begun || has_results)) ||
            (is_table && has_results && heading.count && string_is(heading.items[0], "Operation"));
        if ((is_title || is_next) && end_test(&test))
            return -1;
        const char *flaw = NULL;
        if (is_title) {
            test = (struct test){reading, &arena, .number = test.number,
                                 .first_draft = test.first_draft};
            reading_set_version(reading, strsep(&line, ":") + strlen("IOR-"));
        } else if (is_table || (string_starts_with(line, "Operation ") && strstr(line, "MiB)"))) {
            heading = read_heading(&arena, line);
            test.has_begun |= is_table;
        } else if (is_row(line)) {
            flaw = heading.count ? read_row(&test, heading, line) : "a result has no heading";
        } else {
            read_other_line(&test, line);
        }
        if (flaw)
            return *flaw ? reading_refuse_line(reading, number, flaw) : -1;
    }
    return end_test(&test);
}

static bool is_csv_heading(struct strings cells)
{
    return string_is(csv_cell(cells, 0), "access") && strings_has(cells, "bw(MiB/s)");
}

/* The file does not say where a test ends, but its iterations start again at 0. */
static int read_csv(struct reading *reading, const char *text)
{
    LOCAL_ARENA(arena);
    struct test test = {reading, .arena = &arena};
    struct csv csv = csv_find_heading(text, MAX_LINES_BEFORE_CSV, is_csv_heading);
    struct strings heading = {0}, begun = {0};
    csv_read_row(&arena, &csv, &heading);
    while (true) {
        LOCAL_ARENA(scratch);
        struct strings cells;
        if (!csv_read_row(&scratch, &csv, &cells))
            return 0;
        if (!cells.count || is_csv_heading(cells))
            continue;
        if (cells.count == 1) {
            report_add_note(reading, "beside the table", cells.items[0]);
            continue;
        }
        report_use_decimal_points(&scratch, cells);
        struct map row = row_of(&scratch, heading, cells);
        if (number_of(row, "iter") == 0 && strings_has(begun, cells.items[0])) {
            test.number++;
            begun.count = 0;
        }
        if (!strings_has(begun, cells.items[0]) && begun.count < MAX_SETTINGS)
            LIST_ADD(&arena, &begun, arena_strdup(&arena, cells.items[0]));
        const char *flaw = csv.flaw                       ? csv.flaw
                           : cells.count != heading.count ? "the row does not fit the heading"
                                                          : add_row(&test, row);
        if (flaw)
            return *flaw ? reading_refuse_line(reading, csv.line, flaw) : -1;
    }
}

static struct map texts_of(struct arena *arena, const json_t *object)
{
    struct map texts = {0};
    FOR_EACH_MEMBER (value, key, object) {
        const char *text = json_is_number(value)
                               ? arena_printf(arena, "%.15g", json_number_value(value))
                               : json_string_value(value);
        if (text && texts.count < MAX_SETTINGS)
            LIST_ADD(arena, &texts, {key, value_of_text(text)});
    }
    return texts;
}

/* IOR 3.2 puts the rows of each iteration in a list of their own. */
static int add_json_rows(struct test *test, const json_t *rows)
{
    FOR_EACH_ITEM (row, i, rows) {
        LOCAL_ARENA(scratch);
        if (json_is_array(row) && add_json_rows(test, row))
            return -1;
        const char *flaw = json_is_array(row) ? NULL : add_row(test, texts_of(&scratch, row));
        if (flaw)
            return *flaw ? reading_refuse(test->reading, row, flaw) : -1;
    }
    return 0;
}

static void set_settings(struct test *test, const json_t *object)
{
    struct map settings = texts_of(test->arena, object);
    FOR_EACH (setting, settings)
        set_setting(test, setting->name, value_text(setting->value));
}

static int read_json(struct reading *reading, const json_t *file)
{
    LOCAL_ARENA(arena);
    struct test test = {reading, .arena = &arena};
    reading_set_version(reading, json_get_text(file, "Version"));
    set_settings(&test, file);
    FOR_EACH_ITEM (given, i, json_object_get(file, "tests")) {
        set_settings(&test, json_object_get(given, "Options"));
        test.has_begun = true;
        if (add_json_rows(&test, json_object_get(given, "Results")) || end_test(&test))
            return -1;
    }
    return 0;
}

static bool recognise_text(const char *text)
{
    return reading_has_line(text, "access ", "bw(MiB/s)") ||
           reading_has_line(text, "Operation ", "Max(MiB)") ||
           (reading_has_line(text, "IOR-", ": MPI Coordinated") && !strstr(text, "\"tests\""));
}

static bool recognise_csv(const char *text)
{
    return strstr(text, "bw(MiB/s)") &&
           csv_find_heading(text, MAX_LINES_BEFORE_CSV, is_csv_heading).at;
}

const struct tool ior_tool = {.name = "ior",
                              .recognise = recognise_text,
                              .read_text = read_text,
                              .member = "tests>*>Options>xfersize",
                              .read_json = read_json,
                              .repeats_keys = "\"xfersize\"",
                              .has_no_iterations = true};
const struct tool ior_csv_tool = {
    .name = "ior", .recognise = recognise_csv, .read_text = read_csv, .has_no_iterations = true};
