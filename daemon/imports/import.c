#include "imports/import.h"

#include "base/clock.h"
#include "imports/log_text.h"
#include "imports/reading.h"
#include "os/secret.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 500, LONGEST_HOST = 100 };

static const struct tool *const tools[] = {
#define TOOL(name, what) &name##_tool,
#include "imports/list.def"
#undef TOOL
};

static const char known_formats[] =
#define TOOL(name, what) what ", "
#include "imports/list.def"
#undef TOOL
    "and benchd's own /export";

static int refuse_unknown(struct reading *reading, size_t line, const char *cause)
{
    return error_set(reading->error, ERROR_INVALID,
                     "Line %zu: %s. It takes %s. Send the file by curl --data-binary @FILE.", line,
                     cause, known_formats);
}

static int read_any(struct reading *reading, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        reading->tool = tools[i];
        if (tools[i]->recognise && tools[i]->recognise(text))
            return tools[i]->read_text(reading, text);
    }
    if (string_starts_with(text, "{\"id\":") && strstr(text, "\"series_id\":"))
        return error_set(reading->error, ERROR_INVALID,
                         "Line 1: this is a reply of benchd's API. Import what /export gives, "
                         "which has the jobs and machines too.");
    const char *start = lenient_json_find_start(text);
    if (!start)
        return refuse_unknown(
            reading, 1, *text ? "this is no result file that benchd knows" : "the body is empty");
    bool repeats_keys = false;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        repeats_keys |= tools[i]->repeats_keys && strstr(start, tools[i]->repeats_keys);
    if (lenient_json_parse(reading, text, start, repeats_keys))
        return -1;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        reading->tool = tools[i];
        if (!reading_find(reading->json, tools[i]->member))
            continue;
        if (reading->next_document && !tools[i]->has_several_documents)
            return lenient_json_refuse_second(reading, reading->next_document_line);
        return tools[i]->read_json(reading, reading->json);
    }
    return refuse_unknown(reading, lenient_json_line_of(reading, reading->json),
                          "this JSON is no result file that benchd knows");
}

/* NULL for what cannot be a machine's name, such as the path of a socket. */
static const char *check_host(struct arena *arena, const char *given)
{
    const char *host = given ? string_trim(arena_printable(arena, given)) : "";
    bool valid = host[strspn(host, ".")] && strlen(host) <= LONGEST_HOST && !strchr(host, '/');
    return valid ? host : NULL;
}

/* A name identifies a series, so two benchmarks of one machine must not share it. `uses` counts
 * the names so far. `host` is added to the name unless it is NULL. */
static void make_name_unique(struct arena *arena, struct run *run, const char *host,
                             struct index *uses)
{
    const char *own = string_trim(arena_strdup(arena, run->name));
    LOCAL_TEXT(key);
    text_addf(&key, "%s\n%.*s", run->machine, LONGEST_NAME, *own ? own : "unnamed");
    if (strlen(own) > LONGEST_NAME)
        text_addf(&key, "... (%.8s)", secret_digest(own).text);
    if (host)
        text_addf(&key, " on %s", host);
    for (int *repeats; (repeats = index_get(uses, key.data));)
        text_addf(&key, " #%d", ++*repeats + 1);
    run->name = arena_printable(arena, key.data + strlen(run->machine) + 1);
    index_set(arena, uses, arena_take_text(arena, &key), ARENA_NEW(arena, int, 1));
}

/* Gives each run its machine and its final name, and returns the machine of the whole job. */
static const char *assign_machines(struct reading *reading, struct import_options options)
{
    struct arena *arena = reading->arena;
    const char *host = check_host(arena, reading->host);
    bool several = false;
    FOR_EACH (draft, reading->drafts) {
        const char *own = (*draft)->host = check_host(arena, (*draft)->host);
        several |= host && own && !string_is(host, own);
        host = host ? host : own;
    }
    const char *asked = options.machine;
    const char *machine = asked ? asked : host && !several ? host : options.own_machine;
    if (!asked && !host)
        strings_add_note(
            arena, &reading->notes,
            "the file names no machine, so it is put down to %s; machine= says another", machine);
    struct index uses = {0};
    FOR_EACH (draft, reading->drafts) {
        const char *own = (*draft)->host;
        (*draft)->run.machine = !asked && own ? own : machine;
        make_name_unique(arena, &(*draft)->run, asked && several ? own : NULL, &uses);
    }
    return machine;
}

/* It covers the results, but not their spelling or any message. Stored jobs have this digest, so
 * if its text changed, a file that was imported before would be stored a second time. */
static const char *digest_of(struct arena *arena, struct runs runs, const struct timestamp *time)
{
    LOCAL_TEXT(text);
    text_add(&text, "[");
    text_add_value(&text, time ? value_of_integer(time->unix_ms) : (struct value){0}, true);
    FOR_EACH (run, runs) {
        LOCAL_ARENA(scratch);
        struct values samples = {0};
        struct map counters = {0};
        FOR_EACH (sample, run->samples_ns)
            LIST_ADD(&scratch, &samples, value_of_number(*sample));
        FOR_EACH (counter, run->counters)
            LIST_ADD(&scratch, &counters, {counter->name, value_of_number(counter->value)});
        const struct value parts[] = {
            value_of_text(run->name),
            value_of_text(run->machine),
            value_of_text(run_state_names[run->state]),
            value_of_list(samples),
            value_of_map(counters),
            value_of_number(run->time_ns.median),
        };
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            text_add(&text, ",");
            text_add_value(&text, parts[i], true);
        }
    }
    text_add(&text, "]");
    return arena_strdup(arena, secret_digest(text_get(&text)).text);
}

/* Extends the digest by the figures that it leaves out. Without any, it stays as it is. */
static const char *with_other_figures(struct arena *arena, const char *digest, struct runs runs)
{
    LOCAL_TEXT(text);
    FOR_EACH (run, runs) {
        const double figures[] = {run->peak_rss_bytes, run->bytes_per_second,
                                  run->io_operations_per_second};
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            if (!isnan(figures[i]))
                text_addf(&text, " %.15g", figures[i]);
        FOR_EACH (latency, run->latency_ns)
            if (!isnan(latency->value))
                text_addf(&text, " %s %.15g", latency->name, latency->value);
        FOR_EACH (latency, run->sync_latency_ns)
            if (!isnan(latency->value))
                text_addf(&text, " sync %s %.15g", latency->name, latency->value);
        FOR_EACH (counter, run->counter_units)
            if (counter->unit)
                text_addf(&text, " %s %s %d", counter->name, counter->unit, counter->better);
        FOR_EACH (figure, run->sample_figures)
            for (size_t i = 0; i < figure->values.count && !run->samples_ns.count; i++)
                text_addf(&text, " %.15g", figure->values.items[i]);
    }
    if (!text.length)
        return digest;
    text_add(&text, digest);
    return arena_strdup(arena, secret_digest(text_get(&text)).text);
}

/* The store keeps 15 digits. A run must rank the same before it is stored and after. */
static void round_as_stored(double *time)
{
    if (*time >= 1e9 && *time != rint(*time))
        *time = strtod(short_printf("%.15g", *time).text, NULL);
}

int import_read(struct arena *arena, const char *text, struct import_options options,
                struct import *import, struct error *error)
{
    struct reading reading = {.arena = arena, .error = error, .options = options};
    int failed = read_any(&reading, log_text_clean(arena, text));
    json_decref(reading.json);
    if (failed)
        return -1;
    if (!reading.drafts.count)
        return error_set(error, ERROR_INVALID,
                         "Line %zu: the file ends, and as %s's output it has no result.",
                         string_line_at(text, strlen(text)), reading.tool->name);
    if (options.better && !reading.tool->takes_better)
        strings_add_note(arena, &reading.notes,
                         "better= was not used, since %s's figures have their own direction",
                         reading.tool->name);
    const char *machine = assign_machines(&reading, options);

    const struct timestamp *time = options.time;
    if (!time && reading.date == DATE_KNOWN)
        time = &reading.time;
    if (!time)
        strings_add_note(arena, &reading.notes,
                         "the file has no %s, so it is dated by its import; time= says when it ran",
                         reading.date == DATE_UNREADABLE ? "date that can be read" : "date");
    else if (!time->has_zone)
        strings_add_once(arena, &reading.notes, "the time has no zone, so it is taken as UTC");

    *import = (struct import){.source = reading.tool->name,
                              .machine = machine,
                              .time_ms = time ? time->unix_ms : clock_unix_ms(),
                              .notes = reading.notes,
                              .runs.items = ARENA_NEW(arena, struct run, reading.drafts.count)};
    FOR_EACH (draft, reading.drafts) {
        reading_finish_run(&reading, *draft);
        (*draft)->run.started_at = import->time_ms;
        import->runs.items[import->runs.count++] = (*draft)->run;
    }
    import->former_digest = digest_of(arena, import->runs, time);
    import->digest = with_other_figures(arena, import->former_digest, import->runs);
    FOR_EACH (run, import->runs) {
        round_as_stored(&run->time_ns.median);
        FOR_EACH (sample, run->samples_ns)
            round_as_stored(sample);
    }
    import->uncorrected = import->runs;
    if (reading.correct) {
        import->runs = (struct runs){0};
        FOR_EACH (run, import->uncorrected)
            LIST_ADD(arena, &import->runs, *run);
        reading.correct(&reading, import->runs);
        import->notes = reading.notes;
    }
    return 0;
}
