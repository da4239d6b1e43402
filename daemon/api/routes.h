/* The table of routes under /api/v1, and their handlers: one file per resource. */
#pragma once

#include "api/call.h"
#include "http/access.h"

#define API_PREFIX "/api/v1"

enum route_flag {
    ROUTE_INSTANT = 1 << 0, /* never blocks, so it runs on the loop however busy the pool is */
    ROUTE_TABULAR = 1 << 1, /* also answers in Markdown and CSV */
};

struct route {
    const char *method;
    const char *pattern; /* ID stands for one segment */
    call_step *handler;
    const char *parameters; /* separated by spaces; NULL for a list, which checks its own */
    enum role role;
    unsigned flags;
};

/* Finds the route and checks the request against it. NULL, with the call's error set, on failure.
 */
const struct route *routes_resolve(struct call *call, const struct access *access);

call_step api_submit_job, api_list_jobs, api_show_job, api_delete_job, api_cancel_job;
call_step api_stream_job_events;
call_step api_list_runs, api_show_run, api_delete_run;
call_step api_list_series, api_show_series;
call_step api_compare, api_explain;
call_step api_list_changes, api_show_change, api_acknowledge_change;
call_step api_list_baselines, api_show_baseline, api_pin_baseline, api_delete_baseline;
call_step api_list_machines, api_show_machine;
call_step api_show_catalog, api_show_schema;
call_step api_list_presets, api_show_preset;
call_step api_show_health;

/* The job as it is now, with its runs once it has ended. NULL on failure. */
json_t *api_dup_job(struct call *call, const char *id);
/* Stores a planned job and answers with it. */
int api_accept_job(struct call *call, const json_t *spec, const json_t *plan);
