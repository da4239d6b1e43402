/* /jobs/ID/events: progress until the job ends, for programs or for a terminal. /events: the whole
 * lab's, so that a page need not poll. */

#include "api/job_view.h"
#include "api/routes.h"
#include "formats/job_text.h"
#include "formats/progress_text.h"
#include "store/jobs.h"

static void add_event(struct text *out, const char *name, const json_t *data)
{
    text_addf(out, "event: %s\ndata: ", name);
    text_add_json(out, data, JSON_COMPACT);
    text_add(out, "\n\n");
}

/* Takes `data`. A repeat goes as a comment, which keeps the connection open. */
static void send_if_new(struct call *call, const char *name, json_t *data)
{
    struct text event = {0};
    add_event(&event, name, data);
    json_decref(data);
    text_add(&call->reply.body, string_is(text_get(&event), text_get(&call->sent))
                                    ? ": waiting\n\n"
                                    : text_get(&event));
    text_fini(&call->sent);
    call->sent = event;
}

static void send_events(struct call *call, const json_t *job)
{
    json_t *brief = json_object();
    json_copy_member(brief, job, "id");
    json_copy_member(brief, job, "state");
    json_copy_member(brief, job, "progress");
    send_if_new(call, "progress", brief);
    if (job_is_finished(job))
        add_event(&call->reply.body, "end", job);
}

static void draw_progress(struct call *call, const json_t *job)
{
    struct text *out = &call->reply.body;
    struct text line = {0};
    progress_text(&line, json_object_get(job, "progress"));
    /* Spaces wipe what is left of the longer line before. */
    text_addf(out, "\r%-*s", (int)call->sent.length, text_get(&line));
    text_fini(&call->sent);
    call->sent = line;
    if (job_is_finished(job) || call->last_chance) {
        text_add(out, "\n\n");
        job_text(out, job);
    }
}

int api_stream_job_events(struct call *call)
{
    json_t *job = job_view_dup(call->service->lab, call->id, &call->error);
    if (!job)
        return -1;
    bool text = call->format == FORMAT_TEXT;
    call->streams = true;
    call->subject = id_from(call->id);
    call->reply.status = 200;
    call->reply.content_type = text ? HTTP_TEXT : "text/event-stream";
    (text ? draw_progress : send_events)(call, job);
    if (!job_is_finished(job) && !call->last_chance)
        call->next = api_stream_job_events;
    json_decref(job);
    return 0;
}

/* From memory alone. */
int api_stream_lab_events(struct call *call)
{
    call->streams = true;
    call->subject = id_from(WHOLE_LAB);
    call->reply.status = 200;
    call->reply.content_type = "text/event-stream";
    send_if_new(call, "lab",
                json_pack("{s:I, s:o}", "revision",
                          (json_int_t)store_revision(call->service->store), "progress",
                          heartbeats_dup_all_progress(call->service->lab->heartbeats)));
    if (!call->last_chance)
        call->next = api_stream_lab_events;
    return 0;
}
