/* /imports */
#include "store/imports.h"

#include "api/job_view.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "base/timestamp.h"
#include "hub/join_request.h"
#include "hub/restore.h"
#include "imports/import.h"
#include "spec/spec.h"

#include <pthread.h>
#include <string.h>

/* A file takes many times its size in memory, so one is read at a time. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* An empty parameter, as a template leaves it, is none. */
static json_t *parameter(const struct call *call, const char *name)
{
    json_t *value = json_object_get(call->request->query, name);
    return json_string_length(value) ? value : NULL;
}

static json_t *read_settings(struct call *call)
{
    json_t *spec = json_pack("{s:O*, s:O*, s:o}", "name", parameter(call, "name"), "platform",
                             parameter(call, "platform"), "meta", call_dup_meta(call));
    json_t *all = spec_job_settings(spec, &call->error);
    json_t *settings = all ? json_object() : NULL;
    json_copy_member(settings, all, "name");
    json_copy_member(settings, all, "platform");
    json_copy_member(settings, all, "meta");
    json_decref(all);
    json_decref(spec);
    return settings;
}

static json_t *read_given(struct call *call)
{
    const char *time = json_string_value(parameter(call, "time"));
    struct timestamp moment = {0};
    const char *problem = time ? timestamp_parse(time, &moment) : NULL;
    if (problem) {
        error_at(&call->error, ERROR_MALFORMED, "time", "time: \"%.80s\" %s.", time, problem);
        return NULL;
    }
    const json_t *machine = parameter(call, "machine");
    json_t *given =
        json_pack("{s:s, s:o, s:o*, s:b}", "own_machine", call->service->own_name, "machine",
                  machine ? join_request_parse_name(machine, &call->error) : json_null(), "time_ms",
                  time ? json_integer(moment.unix_ms) : NULL, "time_has_zone", moment.has_zone);
    if (!given)
        error_at(&call->error, ERROR_INVALID, "machine", "machine: %s", call->error.detail);
    return given;
}

static int import_results(struct call *call, const char *text)
{
    json_t *settings = read_settings(call);
    json_t *given = settings ? read_given(call) : NULL;
    json_t *import = given ? import_read(text, given, &call->error) : NULL;
    struct id id = {0};
    bool added = false;
    int failed = !import;
    if (import) {
        struct db *db = store_write(call->service->store);
        id = imports_insert(db, import, settings, &added);
        failed = store_end(db, &call->error);
    }
    json_decref(import);
    json_decref(given);
    json_decref(settings);
    json_t *job = failed ? NULL : job_view_dup(call->service->lab, id.text, &call->error);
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
static int import_archive(struct call *call, const char *bytes, size_t length)
{
    const char *name;
    json_t *value;
    json_object_foreach (call->request->query, name, value)
        if (parameter(call, name) && !string_is(name, "format") && !string_is(name, "wait"))
            return error_at(&call->error, ERROR_INVALID, name,
                            "An export has its own machines, times and names; leave %s out.", name);
    json_t *outcome = restore_export(call->service->store, bytes, length, &call->error);
    if (!outcome)
        return -1;
    ticker_wake(call->service->lab->scheduler);
    const char *id = json_get_text(outcome, "job");
    json_t *job = id ? job_view_dup(call->service->lab, id, &call->error) : json_object();
    if (job && id)
        call_created(call, "jobs", id);
    json_object_del(outcome, "job");
    json_object_set_new(job, "imported", outcome);
    return job ? call_reply(call, job, outcome_text) : -1;
}

static int import_any(struct call *call)
{
    const struct http_request *request = call->request;
    if (restore_recognise(request->body))
        return import_archive(call, request->body, request->body_length);
    if (request->body_length > IMPORT_LARGEST_FILE)
        return error_set(&call->error, ERROR_TOO_LARGE,
                         "The file is larger than the limit of %d MiB, which only benchd's own "
                         "export, in UTF-8, may pass.",
                         (int)(IMPORT_LARGEST_FILE / MIB));
    struct text text = {0};
    int result =
        encoding_add_utf8(&text, request->body, request->body_length, "The file", &call->error);
    if (!result)
        result = restore_recognise(text_get(&text))
                     ? import_archive(call, text_get(&text), text.length)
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
