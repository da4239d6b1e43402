/* Replies that are sent in pieces. A download (/export, /samples, /runs as CSV or JSON Lines) makes
 * its next piece when the client has taken the last. /jobs/ID/events follows one job, and /events
 * the whole lab, so that a page need not poll. */

#include "api/routes.h"
#include "formats/formats.h"
#include "hub/export.h"

enum { RUNS_PER_PIECE = 100, BYTES_PER_PIECE = 256 * KIB };

static void begin_download(struct call *call, const char *name)
{
    const char *value = arena_printf(call->arena, "attachment; filename=\"%s.%s\"", name,
                                     formats[call->format].name);
    http_reply_set_header(&call->reply, "Content-Disposition", value);
    call_begin_reply(call);
    call->streams = call->downloads = true;
}

int api_export(struct call *call)
{
    if (call->last_chance)
        return error_set(&call->error, ERROR_BUSY, "benchd is stopping.");
    if (!call->db) {
        begin_download(call, "benchd-export");
        call_begin_read(call);
        call->memory = ARENA_NEW(call->lasting_arena, struct export_position, 1);
    }
    if (export_add_piece(&call->reply.body, call->db, call->memory))
        call->next = api_export;
    return store_check(call->db, &call->error);
}

int api_list_runs(struct call *call)
{
    if (1U << call->format & FORMATS_USUAL)
        return call_list(call);
    bool as_samples = call->route->reply == &sample_row_type;
    struct metric_choice metrics = {0};
    if (call_parameter(call, "metric") && call_read_metrics(call, &metrics))
        return -1;
    struct page_request *rest = call->memory;
    bool first = !rest;
    if (first) {
        rest = call->memory = ARENA_NEW(call->lasting_arena, struct page_request, 1);
        rest->limit = INT64_MAX;
        if (call_read_position(call, rest, INT64_MAX))
            return -1;
        begin_download(call, as_samples ? "samples" : "runs");
    }
    if (call->last_chance)
        return error_set(&call->error, ERROR_BUSY, "benchd is stopping.");
    struct page_request piece = {.cursor = rest->cursor,
                                 .limit = smaller(rest->limit, RUNS_PER_PIECE),
                                 .max_bytes = BYTES_PER_PIECE};
    struct page page;
    if (call_read_page(call, &piece, &page))
        return -1;
    struct runs runs = LIST_AS(runs, page.items);
    rest->cursor = page.next_cursor;
    rest->limit -= (int64_t)runs.count;
    if (page.next && rest->limit)
        call->next = api_list_runs;

    struct text *out = &call->reply.body;
    if (call->format == FORMAT_CSV && as_samples)
        sample_rows_csv(out, runs, first, metrics.list);
    else if (call->format == FORMAT_CSV)
        run_rows_csv(out, runs, first, metrics.list);
    else if (as_samples)
        sample_rows_json(out, runs);
    else
        FOR_EACH (run, runs) {
            text_add_record(out, &run_type, run, IN_REPLY);
            text_add(out, "\n");
        }
    return 0;
}

struct lab_event {
    int64_t revision;
    struct live_jobs progress;
};

#define RECORD struct live_job
PRIVATE_RECORD_TYPE(live_job_type, NULL, NULL) = {
    NESTED(progress, FIELD_EMBEDDED, progress_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct lab_event
PRIVATE_RECORD_TYPE(lab_event_type, NULL, NULL) = {
    FIELD(revision, 0),
    NESTED(progress, FIELD_RECORDS, live_job_type, BY_NAME),
    {0},
};
#undef RECORD

#define RECORD struct job
PRIVATE_RECORD_TYPE(job_event_type, NULL, NULL) = {
    FIELD(id, 0),
    CHOICE(state, job_state_names, 0),
    NESTED(progress, FIELD_RECORD, progress_type, 0),
    {0},
};

static void add_event(struct text *out, const char *name, const struct record_type *type,
                      const void *data)
{
    text_addf(out, "event: %s\ndata: ", name);
    text_add_record(out, type, data, IN_REPLY);
    text_add(out, "\n\n");
}

/* A repeat is sent as a comment, which keeps the connection open. */
static void send_if_new(struct call *call, const char *name, const struct record_type *type,
                        const void *data)
{
    struct text event = {0};
    add_event(&event, name, type, data);
    bool repeat = string_is(text_get(&event), text_get(&call->sent));
    text_add(&call->reply.body, repeat ? ": waiting\n\n" : text_get(&event));
    text_fini(&call->sent);
    call->sent = event;
}

static void draw_progress(struct call *call, const struct progress *progress)
{
    struct text line = {0};
    progress_text(&line, progress);
    /* Spaces wipe what is left of a longer line before. */
    text_addf(&call->reply.body, "\r%-*s", (int)call->sent.length, text_get(&line));
    text_fini(&call->sent);
    call->sent = line;
}

static void begin_stream(struct call *call, const char *subject)
{
    call->streams = true;
    call->subject = id_from(subject);
    call->reply.status = 200;
    call->reply.content_type = call->format == FORMAT_TEXT ? HTTP_TEXT : "text/event-stream";
}

int api_stream_job_events(struct call *call)
{
    const struct job_view *view = api_read_job(call, call->id);
    if (!view)
        return -1;
    bool text = call->format == FORMAT_TEXT;
    bool ended = job_state_is_final(view->job.state);
    begin_stream(call, call->id);
    if (text)
        draw_progress(call, &view->job.progress);
    else
        send_if_new(call, "progress", &job_event_type, &view->job);

    if (!ended && !call->last_chance) {
        call->next = api_stream_job_events;
    } else if (text) {
        text_add(&call->reply.body, "\n\n");
        job_text(&call->reply.body, view);
    } else if (ended) {
        add_event(&call->reply.body, "end", &job_view_type, view);
    }
    return 0;
}

/* From memory alone. */
int api_stream_lab_events(struct call *call)
{
    begin_stream(call, WHOLE_LAB);
    struct lab_event event = {
        .revision = store_revision(call->service->store),
        .progress = heartbeats_copy_progress(call->arena, call->service->lab->heartbeats, NULL),
    };
    send_if_new(call, "lab", &lab_event_type, &event);
    if (!call->last_chance)
        call->next = api_stream_lab_events;
    return 0;
}
