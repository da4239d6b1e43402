/* /jobs/ID/events: progress until the job ends, for programs or for a terminal. /events: the whole
 * lab's, so that a page need not poll. */

#include "api/job_view.h"
#include "api/routes.h"
#include "formats/job_text.h"

#define EVENT_STREAM "text/event-stream"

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
#undef RECORD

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

static void begin_stream(struct call *call, const char *subject, const char *content_type)
{
    call->streams = true;
    call->subject = id_from(subject);
    call->reply.status = 200;
    call->reply.content_type = content_type;
}

int api_stream_job_events(struct call *call)
{
    const struct job_view *view =
        job_view_read(call->arena, call->service->lab, call->id, &call->error);
    if (!view)
        return -1;
    bool text = call->format == FORMAT_TEXT;
    bool ended = job_state_is_final(view->job.state);
    begin_stream(call, call->id, text ? HTTP_TEXT : EVENT_STREAM);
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
    begin_stream(call, WHOLE_LAB, EVENT_STREAM);
    struct lab_event event = {
        .revision = store_revision(call->service->store),
        .progress = heartbeats_copy_progress(call->arena, call->service->lab->heartbeats, NULL),
    };
    send_if_new(call, "lab", &lab_event_type, &event);
    if (!call->last_chance)
        call->next = api_stream_lab_events;
    return 0;
}
