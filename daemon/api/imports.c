/* /imports */

#include "api/routes.h"
#include "base/encoding.h"
#include "hub/export.h"
#include "hub/lifecycle.h"
#include "spec/spec.h"

struct imported {
    struct figures added;
    struct strings notes;
};

#define RECORD struct imported
PRIVATE_RECORD_TYPE(imported_type, "Imported",
                    "What an import added, as counts by type of record.") = {
    FIELD(added, 0), FIELD(notes, 0), {0}};
#undef RECORD

struct import_reply {
    struct job_view *view;
    struct imported imported;
};

#define RECORD struct import_reply
RECORD_TYPE(import_reply_type, "Import",
            "The job of an import, and what it added. An export may have no job.") = {
    NESTED(view, FIELD_POINTER, job_view_type, INLINE),
    NESTED(imported, FIELD_RECORD, imported_type, 0),
    {0},
};

static int read_accepted_exits(struct call *call, struct integers *statuses)
{
    if (!call_filled_parameter(call, "accept_exit"))
        return 0;
    struct strings given = call_read_list(call, "accept_exit");
    FOR_EACH (text, given) {
        int64_t status;
        if (units_parse_integer(*text, &status))
            return error_at(&call->error, ERROR_MALFORMED, "accept_exit",
                            "accept_exit must be exit statuses with commas, such as 1,2.");
        LIST_ADD(call->arena, statuses, status);
    }
    return 0;
}

static int read_parameters(struct call *call, struct job_settings *settings,
                           struct import_options *options)
{
    struct map spec = {0};
    struct strings names = strings_from_words(call->arena, IMPORT_SETTINGS);
    FOR_EACH (name, names)
        map_set(call->arena, &spec, *name, value_of_text(call_filled_parameter(call, *name)));
    map_set(call->arena, &spec, "meta", value_of_map(call_meta(call)));
    struct timestamp *time =
        call_filled_parameter(call, "time") ? ARENA_NEW(call->arena, struct timestamp, 1) : NULL;
    if (spec_job_settings(call->arena, spec, settings, &call->error) ||
        (time && call_read_time(call, "time", time)))
        return -1;
    const char *machine = call_filled_parameter(call, "machine");
    if (machine &&
        !(machine = joining_parse_name(call->arena, value_of_text(machine), &call->error)))
        return error_at(&call->error, ERROR_INVALID, "machine", "machine: %s", call->error.detail);
    *options = (struct import_options){machine, time, .own_machine = call->service->own_name};
    return read_accepted_exits(call, &options->accepted_exits);
}

/* What some files leave open. */
static int read_conventions(struct call *call, struct import_options *options)
{
    const char *better = call_filled_parameter(call, "better");
    const char *decimal = call_filled_parameter(call, "decimal");
    if ((better && call_check_word(call, "better", better, "a direction",
                                   strings_from_words(call->arena, "lower higher"))) ||
        (decimal && call_check_word(call, "decimal", decimal, "a decimal mark",
                                    strings_from_words(call->arena, "point comma"))))
        return -1;
    if (better)
        options->better = choice_find(better_names, better);
    if (decimal)
        options->decimal_mark = string_is(decimal, "comma") ? ',' : '.';
    return 0;
}

static int import_results(struct call *call, const char *text)
{
    static const char repeat[] = "these results were imported before; this is that job, unchanged";
    struct job_settings settings;
    struct import_options options = {0};
    struct import import;
    struct metric_choice metrics;
    if (read_parameters(call, &settings, &options) || read_conventions(call, &options) ||
        call_read_metrics(call, &metrics) || api_check_judging(call) ||
        api_check_gate(call, false) ||
        import_read(call->arena, text, options, &import, &call->error))
        return -1;
    spec_note_meta(call->arena, &settings, &import.notes);
    bool added = false;
    struct db *db = call_begin_write(call);
    struct id id = imports_store(db, &import, &settings, &added);
    struct job *job = jobs_find(db, id.text);
    if (job)
        job_status_fill(call->service->lab, db, job);
    if (call_commit(call))
        return -1;
    /* Reading thousands of new runs back from the store would take a quarter as long again. */
    struct import_reply reply = {0};
    reply.view =
        added ? job_view_create(call->arena, job, import.runs, metrics, (struct history_source){0})
              : api_read_job(call, id.text);
    if (!reply.view)
        return -1;
    call_created(call, "jobs", id.text);
    if (api_judge_job(call, reply.view))
        return -1;
    if (!added) {
        LIST_ADD(call->arena, &reply.imported.notes, repeat);
        LIST_ADD(call->arena, &reply.view->job.notes, repeat);
    }
    figures_set(call->arena, &reply.imported.added, "job", added);
    figures_set(call->arena, &reply.imported.added, "run",
                added ? (double)reply.view->job.case_count : 0);
    if (call->format == FORMAT_JSON)
        return call_reply(call, &import_reply_type, &reply, NULL);
    return api_reply_job(call, reply.view);
}

static void restored_text(struct text *out, const void *record)
{
    const struct import_reply *reply = record;
    text_add(out, "Records added:\n");
    FOR_EACH (count, reply->imported.added)
        text_addf(out, "%9.0f %s\n", count->value, count->name);
    FOR_EACH (note, reply->imported.notes)
        text_addf(out, "Note: %s\n", *note);
}

/* The reply is the export's last job, so that the import itself adds none. */
static int import_export(struct call *call, const char *bytes, size_t length)
{
    FOR_EACH (given, call->request->parameters) {
        const char *name = given->name;
        if (call_filled_parameter(call, name) && !string_is(name, "format") &&
            !string_is(name, "wait"))
            return error_at(&call->error, ERROR_INVALID, name,
                            "An export has its own machines, times and names; leave %s out.", name);
    }
    struct restored restored;
    if (export_restore(call->arena, call->service->store, bytes, length,
                       call_has_role(call, ROLE_RUN), &restored, &call->error))
        return -1;
    ticker_wake(call->service->lab->scheduler);
    struct import_reply reply = {.imported.notes = restored.notes};
    for (size_t kind = 0; kind < EXPORT_END; kind++)
        figures_set(call->arena, &reply.imported.added, export_types[kind].name,
                    (double)restored.added[kind]);
    if (restored.last_job && !(reply.view = api_read_job(call, restored.last_job)))
        return -1;
    if (reply.view)
        call_created(call, "jobs", restored.last_job);
    return call_reply(call, &import_reply_type, &reply, restored_text);
}

int api_import(struct call *call)
{
    const struct http_request *request = call->request;
    if (export_recognise(request->body))
        return import_export(call, request->body, request->body_length);
    if (request->body_length > IMPORT_LARGEST_FILE)
        return error_set(&call->error, ERROR_TOO_LARGE,
                         "The file is larger than the limit of %d MiB, which only benchd's own "
                         "export, in UTF-8, may pass.",
                         (int)(IMPORT_LARGEST_FILE / MIB));
    LOCAL_TEXT(text);
    if (encoding_add_utf8(&text, request->body, request->body_length, "The file", &call->error))
        return -1;
    return export_recognise(text_get(&text)) ? import_export(call, text_get(&text), text.length)
                                             : import_results(call, text_get(&text));
}
