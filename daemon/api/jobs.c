/* /jobs */

#include "api/jobs.h"

#include "api/job_view.h"
#include "api/routes.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "formats/go_format.h"
#include "formats/job_text.h"
#include "formats/list_text.h"
#include "formats/run_rows.h"
#include "hub/submission.h"
#include "runner/estimate.h"
#include "runner/host.h"
#include "store/jobs.h"
#include "store/queue.h"
#include "store/removal.h"
#include "store/series.h"

#include <string.h>

/* Long enough for the reply to show the job cancelled. */
#define CANCEL_WAIT (2 * SECOND)

enum { LONGEST_IDEMPOTENCY_KEY = 255 };

static void job_csv(struct text *out, const json_t *job)
{
    run_rows_csv(out, json_object_get(job, "runs"), true);
}

static void job_go(struct text *out, const json_t *job)
{
    text_addf(out, "# job %s: %s\n", json_get_text(job, "id"), json_get_text(job, "state"));
    go_format_write(out, json_object_get(job, "runs"));
}

int api_reply_job(struct call *call, json_t *job)
{
    static text_form *const forms[FORMAT_COUNT] = {[FORMAT_TEXT] = job_text,
                                                   [FORMAT_MARKDOWN] = job_markdown,
                                                   [FORMAT_CSV] = job_csv,
                                                   [FORMAT_GO] = job_go};
    return call_reply(call, job, forms[call->format]);
}

static int reply_with_job(struct call *call)
{
    json_t *job = job_view_dup(call->service->lab, call->subject.text, &call->error);
    if (!job)
        return -1;
    if (job_is_finished(job) || call->last_chance || clock_steady_ns() >= call->deadline_ns)
        return api_reply_job(call, job);
    json_decref(job);
    call->next = reply_with_job;
    return 0;
}

static int queue_job(struct call *call, const json_t *spec, json_t *plan)
{
    const struct service *service = call->service;
    const char *key = json_get_text(call->request->headers, "idempotency-key");
    if (key && (!*key || strlen(key) > LONGEST_IDEMPOTENCY_KEY))
        return error_at(&call->error, ERROR_MALFORMED, "Idempotency-Key",
                        "An Idempotency-Key has 1 to %d bytes.", LONGEST_IDEMPOTENCY_KEY);
    if (submission_route(service->lab, plan, &call->error))
        return -1;

    struct db *db = store_write(service->store);
    call->subject = jobs_insert(db, spec, plan, key);
    return store_end(db, &call->error);
}

int api_accept_job(struct call *call, const json_t *spec, json_t *plan)
{
    if (queue_job(call, spec, plan))
        return -1;
    call_created(call, "jobs", call->subject.text);
    return reply_with_job(call);
}

int api_reply_dry_run(struct call *call, json_t *plan)
{
    call->format = call->format == FORMAT_JSON ? FORMAT_JSON : FORMAT_TEXT;
    if (plan && submission_route(call->service->lab, plan, &call->error) == 0) {
        struct db *db = store_read(call->service->store);
        json_t *medians = store_end_with(db, series_latest_medians(db, plan), &call->error);
        if (!medians)
            return -1;
        json_t *needs = needs_of(plan, medians);
        json_decref(medians);
        json_set_integer(needs, "machine_count",
                         larger(1, (int64_t)json_array_size(json_object_get(plan, "routes"))));
        return call_reply(call, needs, needs_text);
    }
    /* With "report" a refusal is a result too, which suits a form that checks as one types. */
    if (!string_is(call_parameter(call, "dry_run"), "report") || call->error.kind > ERROR_INVALID)
        return -1;
    return call_reply(call, json_pack("{s:o}", "problem", http_problem_of(&call->error)), NULL);
}

int api_submit_job(struct call *call)
{
    bool dry;
    if (call_read_wait(call, 0) || call_read_dry_run(call, &dry))
        return -1;
    json_t *spec = call_read_body(call);
    json_t *plan = spec ? submission_plan(call->service->lab, spec, &call->error) : NULL;
    int result = dry ? api_reply_dry_run(call, plan) : plan ? api_accept_job(call, spec, plan) : -1;
    json_decref(plan);
    json_decref(spec);
    return result;
}

static int reply_with_list(struct call *call, json_t *page)
{
    if (page &&
        !job_view_add_progress(call->service->lab, json_object_get(page, "items"), &call->error))
        return call_reply(call, page, jobs_text);
    json_decref(page);
    return -1;
}

int api_list_jobs(struct call *call)
{
    return reply_with_list(call, call_read_page(call, &jobs_source));
}

int api_show_queue(struct call *call)
{
    struct db *db = store_read(call->service->store);
    return reply_with_list(call, store_end_with(db, jobs_next_in_queue(db), &call->error));
}

int api_show_job(struct call *call)
{
    call->subject = id_from(call->id);
    return call_read_wait(call, 0) ? -1 : reply_with_job(call);
}

int api_delete_job(struct call *call)
{
    return call_delete(call, removal_of_job);
}

int api_cancel_job(struct call *call)
{
    if (call_read_wait(call, CANCEL_WAIT))
        return -1;
    struct db *db = store_write(call->service->store);
    queue_cancel(db, call->id);
    if (store_end(db, &call->error))
        return -1;
    call->subject = id_from(call->id);
    return reply_with_job(call);
}

/* BRIDGE */
int api_accept_job_typed(struct call *call, struct submission *submission)
{
    json_t *spec = value_to_json(value_of_map(submission->spec));
    json_t *plan = record_to_json(&plan_type, &submission->plan, IN_DOCUMENT);
    json_set_text(plan, "machine", submission->machine);
    int result = api_accept_job(call, spec, plan);
    json_decref(plan);
    json_decref(spec);
    return result;
}

/* BRIDGE */
int api_reply_dry_run_typed(struct call *call, struct submission *submission)
{
    json_t *plan = submission ? record_to_json(&plan_type, &submission->plan, IN_DOCUMENT) : NULL;
    int result = api_reply_dry_run(call, plan);
    json_decref(plan);
    return result;
}
