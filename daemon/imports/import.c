#include "imports/import.h"

#include "base/clock.h"
#include "base/secret.h"
#include "imports/completion.h"
#include "imports/reading.h"

#include <stdlib.h>
#include <string.h>

#define KNOWN_FORMATS                                                                              \
    "It takes hyperfine --export-json, fio --output-format=json, Google Benchmark's "              \
    "--benchmark_format=json, go test -bench, vitest bench --outputJson, and benchd's own "        \
    "/export. Send the file by curl --data-binary @FILE."

enum { LONGEST_NAME = 500, LONGEST_HOST = 100 };

static const struct {
    const char *source;
    const char *member; /* that tells it apart */
    int (*read)(struct reading *reading, const json_t *file);
} json_formats[] = {
    {"fio", "fio version", fio_read},
    {"hyperfine", "results", hyperfine_read},
    {"google-benchmark", "benchmarks", google_benchmark_read},
    {"vitest", "files", vitest_read},
};

static int read_lenient_json(struct reading *reading, const struct lenient_json *lenient_json)
{
    for (size_t i = 0; i < COUNT_OF(json_formats); i++) {
        if (!json_object_get(lenient_json->root, json_formats[i].member))
            continue;
        json_set_text(reading->found, "source", json_formats[i].source);
        FOR_EACH_ITEM (line, j, lenient_json->other_lines)
            json_add_note(json_object_get(reading->found, "notes"), "beside the JSON: %s",
                          json_string_value(line));
        return json_formats[i].read(&(struct reading){lenient_json, reading->found, reading->error},
                                    lenient_json->root);
    }
    return error_set(reading->error, ERROR_INVALID,
                     "Line %zu: this JSON is no result file that benchd knows. " KNOWN_FORMATS,
                     lenient_json_line_of(lenient_json, lenient_json->root));
}

static int read_any(struct reading *reading, const char *text)
{
    if (go_test_recognise(text)) {
        json_set_text(reading->found, "source", "go");
        return go_test_read(reading, text);
    }
    const char *start = lenient_json_find_start(text);
    if (string_starts_with(text, "{\"id\":") && strstr(text, "\"series_id\":"))
        return error_set(reading->error, ERROR_INVALID,
                         "Line 1: this is a reply of benchd's API. Import what /export gives, "
                         "which has the jobs and machines too.");
    if (!start)
        return error_set(reading->error, ERROR_INVALID, "Line 1: %s. " KNOWN_FORMATS,
                         *text ? "this is no result file that benchd knows" : "the body is empty");
    struct lenient_json lenient_json;
    int failed = lenient_json_init(&lenient_json, text, start, reading->error) ||
                 read_lenient_json(reading, &lenient_json);
    lenient_json_fini(&lenient_json);
    return failed ? -1 : 0;
}

static const char *host_of(const json_t *object)
{
    return json_get_text(object, "host");
}

/* Keeps only what can be a machine's name. A socket's path cannot. */
static void settle_host(json_t *object)
{
    char *copy = xstrdup(json_get_text_or(object, "host", ""));
    const char *host = string_trim(copy);
    bool usable = host[strspn(host, ".")] && strlen(host) <= LONGEST_HOST && !strchr(host, '/');
    json_object_set_new(object, "host", json_printable(usable ? host : NULL));
    free(copy);
}

/* NULL when the runs name several. */
static const char *only_host(const json_t *found, bool *several)
{
    const char *only = host_of(found);
    FOR_EACH_ITEM (run, i, json_object_get(found, "runs")) {
        *several |= only && host_of(run) && !string_is(only, host_of(run));
        only = only ? only : host_of(run);
    }
    return *several ? NULL : only;
}

/* A name is its series, so two benchmarks must not share one. */
static void settle_name(json_t *run, const char *host, json_t *taken)
{
    char *copy = xstrdup(json_get_text(run, "name"));
    const char *own = string_trim(copy);
    struct text name = {0};
    text_addf(&name, "%.*s", LONGEST_NAME, *own ? own : "unnamed");
    if (strlen(own) > LONGEST_NAME)
        text_addf(&name, "... (%.8s)", secret_digest(own).text);
    if (host)
        text_addf(&name, " on %s", host);
    for (bool unique = false; !unique;) {
        char *key = xasprintf("%s\n%s", json_get_text(run, "machine"), text_get(&name));
        int64_t count = json_get_integer(taken, key) + 1;
        json_object_set_new_nocheck(taken, key, json_integer(count));
        free(key);
        unique = count == 1;
        if (!unique)
            text_addf(&name, " #%d", (int)count);
    }
    json_set_text(run, "name", text_get(&name));
    text_fini(&name);
    free(copy);
}

static void settle_machines(json_t *found, const json_t *given)
{
    settle_host(found);
    FOR_EACH_ITEM (run, i, json_object_get(found, "runs"))
        settle_host(run);
    bool several = false;
    const char *asked = json_get_text(given, "machine");
    const char *host = only_host(found, &several);
    const char *machine = asked ? asked : host ? host : json_get_text(given, "own_machine");
    if (!asked && !host && !several)
        json_add_note(json_object_get(found, "notes"),
                      "the file names no machine, so it is put down to %s; machine= says another",
                      machine);
    json_set_text(found, "machine", machine);
    machine = json_get_text(found, "machine"); /* the runs' hosts are freed below */
    json_t *taken = json_object();
    FOR_EACH_ITEM (run, i, json_object_get(found, "runs")) {
        json_set_text(run, "machine", !asked && host_of(run) ? host_of(run) : machine);
        settle_name(run, asked && several ? host_of(run) : NULL, taken);
        json_object_del(run, "host");
    }
    json_decref(taken);
}

/* Of the results and not of their spelling, and of nothing that a later release may word anew. */
static void set_digest(json_t *found)
{
    static const char *const members[] = {"name", "machine", "state", "samples_ns", "counters"};
    json_t *identity = json_pack("[O?]", json_object_get(found, "time_ms"));
    FOR_EACH_ITEM (run, i, json_object_get(found, "runs")) {
        for (size_t j = 0; j < COUNT_OF(members); j++)
            json_array_append(identity, json_object_get(run, members[j]));
        json_array_append(identity, json_object_get(json_object_get(run, "time_ns"), "median"));
    }
    struct text text = {0};
    text_add_json(&text, identity, JSON_COMPACT | JSON_SORT_KEYS);
    json_set_text(found, "digest", secret_digest(text_get(&text)).text);
    text_fini(&text);
    json_decref(identity);
}

static void settle_time(json_t *found, const json_t *given)
{
    json_t *notes = json_object_get(found, "notes");
    const json_t *known = json_object_get(given, "time_ms") ? given : found;
    bool dated = json_object_get(known, "time_ms");
    if (dated && !json_get_flag(known, "time_has_zone"))
        json_add_note(notes, "the time has no zone, so it is taken as UTC");
    if (!dated)
        json_add_note(notes,
                      "the file has no %s, so it is dated by its import; time= says when it ran",
                      json_object_get(found, "unreadable_time") ? "date that can be read" : "date");
    if (dated)
        json_copy_member(found, known, "time_ms");
    set_digest(found); /* before the present time goes in */
    if (!dated)
        json_set_integer(found, "time_ms", clock_unix_ms());
}

json_t *import_read(const char *text, const json_t *given, struct error *error)
{
    json_t *found = json_pack("{s:[], s:[], s:{}}", "runs", "notes", "conditions");
    const json_t *runs = json_object_get(found, "runs");
    int failed = read_any(&(struct reading){NULL, found, error}, text);
    if (!failed && !json_array_size(runs))
        failed = error_set(error, ERROR_INVALID,
                           "Line %zu: the file ends, and as %s's output it has no result.",
                           string_line_at(text, strlen(text)), json_get_text(found, "source"));
    if (failed) {
        json_decref(found);
        return NULL;
    }
    settle_machines(found, given);
    FOR_EACH_ITEM (run, i, runs)
        completion_fill(run, found);
    settle_time(found, given);
    return found;
}
