/* The output of go test -bench, plain or wrapped by -json. Each line of a benchmark is a sample. */
#include "imports/go_test_lines.h"
#include "imports/log_text.h"
#include "spec/document.h"

#include <math.h>
#include <string.h>

/* The results of one name, package and machine. Keys that vary among them split them into runs. */
struct go_benchmark {
    const char *key; /* the machine, a line end, and the name */
    const struct go_configuration *first;
    bool varies[GO_MAX_KEYS];
};

static bool is_event(const char *line)
{
    static const char key[] = "\"Action\":";
    return *line == '{' && memmem(line, strcspn(line, "\n}"), key, strlen(key));
}

/* The go command's own messages may come before the first event. */
static bool has_events(const char *text)
{
    for (; *(text += string_count_spaces(text)); text += strcspn(text, "\n"))
        if (*text == '{')
            return is_event(text);
    return false;
}

static bool recognise(const char *text)
{
    return has_events(text) || (text[string_count_spaces(text)] != '{' && go_lines_recognise(text));
}

static bool is_like(const struct go_result *a, const struct go_result *b)
{
    return string_is(a->name, b->name) && a->package == b->package &&
           a->configuration == b->configuration;
}

static struct go_benchmark *benchmark_of(struct arena *arena, struct index *benchmarks,
                                         const struct go_result *result)
{
    const char *machine = result->configuration->values[GO_MACHINE];
    LOCAL_TEXT(key);
    text_addf(&key, "%.200s\n", machine ? machine : "");
    text_addf(&key, result->package ? "%.1000s (%.1000s)" : "%.1000s", result->name,
              result->package);
    struct go_benchmark *benchmark = index_get(benchmarks, key.data);
    if (!benchmark) {
        benchmark = ARENA_NEW(arena, struct go_benchmark, 1);
        *benchmark =
            (struct go_benchmark){arena_take_text(arena, &key), .first = result->configuration};
        index_set(arena, benchmarks, benchmark->key, benchmark);
    }
    return benchmark;
}

static struct draft *draft_of(struct reading *reading, const struct go_output *output,
                              const struct go_benchmark *benchmark, const char *const *values)
{
    struct arena *arena = reading->arena;
    LOCAL_TEXT(key);
    text_add(&key, benchmark->key);
    for (size_t i = 0; i < GO_MAX_KEYS; i++)
        if (benchmark->varies[i] && values[i])
            text_addf(&key, " %.100s=%.200s", output->keys.items[i], values[i]);
    struct draft *draft = reading_find_run(reading, key.data, strchr(key.data, '\n') + 1);
    if (draft && !draft->run.conditions.count) {
        struct map *conditions = &draft->run.conditions;
        draft->host = arena_strdup(arena, values[GO_MACHINE]);
        draft->run.counter_units = output->units;
        map_set(arena, conditions, "cpu", value_of_text(arena_printable(arena, values[GO_CPU])));
        map_set(arena, conditions, "architecture",
                value_of_text(arena_printable(arena, values[GO_ARCHITECTURE])));
    }
    return draft;
}

/* The samples of a benchmark usually follow each other, which saves the searches. */
static int add_results(struct reading *reading, struct arena *arena, const struct go_output *output)
{
    struct index benchmarks = {0};
    FOR_EACH (result, output->results) {
        if (result > output->results.items && is_like(result, result - 1))
            continue;
        struct go_benchmark *benchmark = benchmark_of(arena, &benchmarks, result);
        for (size_t i = GO_SYSTEM; i < GO_MAX_KEYS; i++) {
            const char *first = benchmark->first->values[i];
            const char *own = result->configuration->values[i];
            benchmark->varies[i] |=
                first != own && (!first || !own || strncmp(first, own, 200) != 0);
        }
    }
    struct draft *draft = NULL;
    FOR_EACH (result, output->results) {
        if (!draft || !is_like(result, result - 1))
            draft = draft_of(reading, output, benchmark_of(arena, &benchmarks, result),
                             result->configuration->values);
        if (!draft)
            return -1;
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

static void add_output(struct reading *reading, const json_t *printed, size_t line,
                       struct text *output)
{
    size_t start = output->length;
    if (json_string_length(printed))
        text_append(output, json_string_value(printed), json_string_length(printed));
    for (size_t i = start; i < output->length; i++) {
        if (!output->data[i] && !reading->notes.count)
            strings_add_note(reading->arena, &reading->notes,
                             "line %zu has a null character, which is read as a space", line);
        if (!output->data[i])
            output->data[i] = ' ';
    }
}

/* Before Go 1.24, the line about a package that does not compile was no event. */
static int unwrap_events(struct reading *reading, const char *text, struct text *output)
{
    for (size_t line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        json_error_t fault;
        json_auto_t *event =
            *text == '{' ? json_loadb(text, length, JSON_ALLOW_NUL, &fault) : json_null();
        if (!event)
            return error_set(reading->error, ERROR_MALFORMED,
                             "Line %zu, read as the output of go test -json: %s.", line,
                             document_describe_fault(&fault));
        if (json_is_null(event) && string_starts_with(text, "FAIL\t"))
            text_append(output, text, length);
        add_output(reading, json_object_get(event, "Output"), line, output);
        if (reading->date != DATE_KNOWN)
            reading_set_time(reading, json_get_text(event, "Time"));
        text += length;
    }
    return 0;
}

static int read_text(struct reading *reading, const char *text)
{
    LOCAL_TEXT(unwrapped);
    LOCAL_ARENA(arena);
    bool wrapped = has_events(text);
    if (wrapped && unwrap_events(reading, text, &unwrapped))
        return -1;
    /* Inside events, colour codes were escaped and so are still there. */
    char *lines =
        wrapped ? log_text_clean(&arena, text_get(&unwrapped)) : arena_strdup(&arena, text);
    struct go_output output;
    return go_lines_read(reading, &arena, lines, &output) ? -1
                                                          : add_results(reading, &arena, &output);
}

const struct tool go_test_tool = {.name = "go", .recognise = recognise, .read_text = read_text};
