/* The table of routes under /api/v1, and their handlers: one file per resource. */
#pragma once

#include "api/call.h"
#include "base/numbers.h"
#include "http/access.h"

enum route_flag {
    ROUTE_INSTANT = 1 << 0,    /* never blocks, so it runs on the loop however busy the pool is */
    ROUTE_EVENTS = 1 << 1,     /* sends server-sent events in place of JSON */
    ROUTE_META = 1 << 2,       /* takes meta.KEY */
    ROUTE_REPEATABLE = 1 << 3, /* honours Idempotency-Key */
};

struct endpoint {
    const char *method;
    const char *pattern; /* ID stands for one segment */
    call_step *handler;
    enum role role;
    const char *summary;
    const char *parameters;         /* beside `format`; separated by spaces */
    const struct page_source *list; /* a list checks its own parameters */
    /* The names of the schemas of the body, of a 200 and of a 201; see schemas.c. A list in JSON
     * needs none. */
    const char *body;
    const char *reply;
    const char *created;
    unsigned formats; /* 0 for the usual */
    unsigned flags;
    int64_t largest_body; /* from a client that has the role; 0 for the usual */
};

/* Ends with an empty entry. */
extern const struct endpoint routes[];

unsigned route_formats(const struct endpoint *route);

/* Finds the route and checks the request against it. On failure it sets the call's error. */
const struct endpoint *routes_resolve(struct call *call, const struct access *access);
size_t routes_body_limit(const struct http_request *head, const char *path,
                         const struct access *access, struct error *refusal);

call_step api_submit_job, api_list_jobs, api_show_queue, api_show_job, api_delete_job,
    api_cancel_job;
call_step api_stream_job_events, api_stream_lab_events;
call_step api_list_runs, api_show_run, api_delete_run, api_delete_runs;
call_step api_list_series, api_show_series;
call_step api_compare, api_compare_matrix, api_explain;
call_step api_list_changes, api_show_change, api_acknowledge_change;
call_step api_list_baselines, api_show_baseline, api_pin_baseline, api_delete_baseline;
call_step api_list_machines, api_show_machine, api_change_machine;
call_step api_agent_join, api_agent_poll, api_agent_progress, api_agent_result, api_agent_leave;
call_step api_list_schedules, api_show_schedule, api_create_schedule, api_change_schedule,
    api_delete_schedule;
call_step api_list_alerts;
extern const struct record_type import_reply_type;
call_step api_import, api_export, api_download_runs, api_download_samples;
call_step api_show_metrics, api_show_openapi;
call_step api_show_catalog, api_show_schema;
call_step api_list_presets, api_show_preset;
call_step api_show_page, api_show_health, api_show_access;

extern const struct record_type health_type, rights_type;
