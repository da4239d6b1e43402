/* /jobs */

#include "store/jobs.h"
#include "analysis/ranking.h"
#include "api/routes.h"
#include "base/clock.h"
#include "base/suggest.h"
#include "executor/fit.h"
#include "formats/job_text.h"
#include "formats/list_text.h"
#include "spec/document.h"
#include "spec/spec.h"
#include "store/queue.h"
#include "store/removal.h"
#include "store/runs.h"

#include <stdlib.h>
#include <string.h>

/* Long enough for the reply to show the job cancelled. */
#define CANCEL_WAIT (2 * SECOND)

enum { LONGEST_IDEMPOTENCY_KEY = 255 };

static void add_live_progress(const struct call *call, json_t *job)
{
    if (!json_text_is(job, "state", "running"))
        return;
    json_t *progress = pool_dup_progress(call->service->pool, json_get_text(job, "id"));
    if (progress)
        json_object_set_new(job, "progress", progress);
    else
        json_set_text(json_object_get(job, "progress"), "phase", "waiting");
}

json_t *api_dup_job(struct call *call, const char *id)
{
    struct db *db = store_read(call->service->store);
    json_t *job = jobs_find(db, id);
    json_object_set_new(job, "runs", runs_of_job(db, id));
    job = store_end_with(db, job, &call->error);
    json_object_set_new(job, "ranking", ranking_of(json_object_get(job, "runs")));
    add_live_progress(call, job);
    return job;
}

static int reply_with_job(struct call *call)
{
    json_t *job = api_dup_job(call, call->job.text);
    if (!job)
        return -1;
    if (job_is_finished(job) || call->last_chance || clock_steady_ns() >= call->deadline_ns)
        return call_reply(call, job, job_text);
    json_decref(job);
    call->next = reply_with_job;
    return 0;
}

static int check_platform(struct call *call, const json_t *plan)
{
    const json_t *known = call->service->platforms;
    const char *platform = json_get_text(json_object_get(plan, "settings"), "platform");
    if (!platform || !json_array_size(known) || json_has_text(known, platform))
        return 0;
    return suggest_error(&call->error, ERROR_INVALID, "platform", platform,
                         "a platform of this lab", known);
}

static int queue_job(struct call *call, const json_t *spec, const json_t *plan)
{
    const struct service *service = call->service;
    const char *key = json_get_text(call->request->headers, "idempotency-key");
    if (key && (!*key || strlen(key) > LONGEST_IDEMPOTENCY_KEY))
        return error_at(&call->error, ERROR_MALFORMED, "Idempotency-Key",
                        "An Idempotency-Key has 1 to %d bytes.", LONGEST_IDEMPOTENCY_KEY);
    if (check_platform(call, plan) || fit_check_plan(service->host, plan, &call->error))
        return -1;

    struct db *db = store_write(service->store);
    call->job = jobs_insert(db, spec, plan, key);
    if (store_end(db, &call->error))
        return -1;
    pool_wake(service->pool);
    return 0;
}

int api_accept_job(struct call *call, const json_t *spec, const json_t *plan)
{
    if (queue_job(call, spec, plan))
        return -1;
    char *location = xasprintf(API_PREFIX "/jobs/%s", call->job.text);
    http_reply_set_header(&call->reply, "Location", location);
    free(location);
    call->reply.status = 201;
    return reply_with_job(call);
}

int api_submit_job(struct call *call)
{
    const struct text *body = &call->request->body;
    if (call_read_wait(call, 0))
        return -1;
    json_t *names = host_names(call->service->host);
    json_t *spec = document_parse(text_get(body), body->length, &call->error);
    json_t *plan = spec ? spec_plan(spec, names, &call->error) : NULL;
    int result = plan ? api_accept_job(call, spec, plan) : -1;
    json_decref(plan);
    json_decref(spec);
    json_decref(names);
    return result;
}

int api_list_jobs(struct call *call)
{
    json_t *page = call_read_page(call, &jobs_source);
    FOR_EACH_ITEM (job, i, json_object_get(page, "items"))
        add_live_progress(call, job);
    return page ? call_reply(call, page, jobs_text) : -1;
}

int api_show_job(struct call *call)
{
    call->job = id_from(call->id);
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
    pool_cancel(call->service->pool, call->id);
    call->job = id_from(call->id);
    call->ended_job = true;
    return reply_with_job(call);
}
