/* /imports */
#include "hub/imports.h"

#include "api/job_view.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "hub/export.h"
#include "hub/joining.h"
#include "imports/export_reader.h"
#include "spec/spec.h"

#include <pthread.h>

/* A file takes many times its size in memory, so one is read at a time. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* An empty parameter, as a template leaves it, counts as absent. */
static const char *parameter(const struct call *call, const char *name)
{
    const char *value = call_parameter(call, name);
    return value && *value ? value : NULL;
}

static int read_settings(struct call *call, struct job_settings *settings)
{
    struct map spec = {0};
    if (parameter(call, "name"))
        map_set(call->arena, &spec, "name", value_of_text(parameter(call, "name")));
    if (parameter(call, "platform"))
        map_set(call->arena, &spec, "platform", value_of_text(parameter(call, "platform")));
    map_set(call->arena, &spec, "meta", value_of_map(call_meta(call)));
    return spec_job_settings_typed(call->arena, spec, settings, &call->error);
}

static int read_options(struct call *call, struct import_options *options)
{
    const char *time = parameter(call, "time");
    const char *machine = parameter(call, "machine");
    struct timestamp *given = time ? ARENA_NEW(call->arena, struct timestamp, 1) : NULL;
    const char *problem = time ? timestamp_parse(time, given) : NULL;
    if (problem)
        return error_at(&call->error, ERROR_MALFORMED, "time", "time: \"%.80s\" %s.", time,
                        problem);
    if (machine &&
        !(machine = joining_parse_name(call->arena, value_of_text(machine), &call->error)))
        return error_at(&call->error, ERROR_INVALID, "machine", "machine: %s", call->error.detail);
    *options = (struct import_options){machine, given, call->service->own_name};
    return 0;
}

/* The runs have an arena of their own, which is freed before the reply reads them back. */
static int store_results(struct call *call, const char *text, struct id *id, bool *added)
{
    struct job_settings settings;
    struct import_options options = {0};
    if (read_settings(call, &settings) || read_options(call, &options))
        return -1;
    struct arena arena = {0};
    struct import import;
    int failed = import_read(&arena, text, options, &import, &call->error);
    if (!failed) {
        struct db *db = store_write_typed(call->service->store, &arena);
        *id = imports_store(db, &import, &settings, added);
        failed = store_end(db, &call->error);
    }
    arena_fini(&arena);
    return failed;
}

static int import_results(struct call *call, const char *text)
{
    struct id id;
    bool added;
    if (store_results(call, text, &id, &added))
        return -1;
    json_t *job = job_view_dup(call->service->lab, id.text, &call->error); /* BRIDGE */
    if (!job)
        return -1;
    json_t *notes = json_array();
    if (!added)
        json_add_note(notes, "these results were imported before; this is that job, unchanged");
    json_array_extend(json_object_get(job, "notes"), notes);
    json_int_t runs = added ? json_get_integer(job, "case_count") : 0;
    json_object_set_new(
        job, "imported",
        json_pack("{s:{s:i, s:I}, s:o}", "added", "job", added, "run", runs, "notes", notes));
    call_created(call, "jobs", id.text);
    return api_reply_job(call, job);
}

static void outcome_text(struct text *out, const json_t *reply)
{
    const json_t *outcome = json_object_get(reply, "imported");
    const char *type;
    json_t *count;
    text_add(out, "Records added:\n");
    json_object_foreach (json_object_get(outcome, "added"), type, count)
        text_addf(out, "%9.0f %s\n", json_number_value(count), type);
    FOR_EACH_ITEM (note, i, json_object_get(outcome, "notes"))
        text_addf(out, "Note: %s\n", json_string_value(note));
}

/* The reply is the export's last job, so that the import itself adds none. */
static int import_export(struct call *call, const char *bytes, size_t length)
{
    struct map parameters = call_parameters(call);
    FOR_EACH (given, parameters) {
        const char *name = given->name;
        if (parameter(call, name) && !string_is(name, "format") && !string_is(name, "wait"))
            return error_at(&call->error, ERROR_INVALID, name,
                            "An export has its own machines, times and names; leave %s out.", name);
    }
    struct restored restored;
    if (export_restore(call->arena, call->service->store, bytes, length, &restored, &call->error))
        return -1;
    ticker_wake(call->service->lab->scheduler);
    struct imported imported = {.notes = restored.notes};
    for (size_t kind = 0; kind < EXPORT_END; kind++)
        figures_set(call->arena, &imported.added, export_types[kind].name,
                    (double)restored.added[kind]);
    const char *id = restored.last_job;
    json_t *job = id ? job_view_dup(call->service->lab, id, &call->error) : json_object();
    if (job && id)
        call_created(call, "jobs", id);
    json_object_set_new(job, "imported", record_to_json(&imported_type, &imported, IN_REPLY));
    return job ? call_reply(call, job, outcome_text) : -1;
}

static int import_any(struct call *call)
{
    const struct http_request *request = call->request;
    if (export_recognise(request->body))
        return import_export(call, request->body, request->body_length);
    if (request->body_length > IMPORT_LARGEST_FILE)
        return error_set(&call->error, ERROR_TOO_LARGE,
                         "The file is larger than the limit of %d MiB, which only benchd's own "
                         "export, in UTF-8, may pass.",
                         (int)(IMPORT_LARGEST_FILE / MIB));
    struct text text = {0};
    int result =
        encoding_add_utf8(&text, request->body, request->body_length, "The file", &call->error);
    if (!result)
        result = export_recognise(text_get(&text))
                     ? import_export(call, text_get(&text), text.length)
                     : import_results(call, text_get(&text));
    text_fini(&text);
    return result;
}

int api_import(struct call *call)
{
    pthread_mutex_lock(&turn);
    int result = import_any(call);
    pthread_mutex_unlock(&turn);
    return result;
}
