/* The table of routes under /api/v1, and their handlers. */
#pragma once

#include "analysis/findings.h"
#include "api/call.h"
#include "hub/sides.h"
#include "hub/submission.h"

/* Ends with an empty entry. */
extern const struct endpoint routes[];

/* Sets the call's route, and checks the request against it. */
int routes_resolve(struct call *call, const struct access *access);
/* NULL when there is none. */
const struct endpoint *routes_find(const char *method, const char *path);

call_step api_submit_job, api_list_jobs, api_show_queue, api_show_job, api_cancel_job, api_explain;
call_step api_stream_job_events, api_stream_lab_events, api_export, api_list_runs;
call_step api_show_run, api_delete_runs, api_show_series, api_show_metrics;
call_step api_show_change, api_acknowledge_change, api_reopen_change, api_show_baseline,
    api_pin_baseline;
call_step api_move_jobs, api_delete_jobs, api_list_changes, api_delete_baseline, api_compare_fleet;
call_step api_compare, api_compare_matrix, api_import, api_show_machine, api_change_machine;
call_step api_agent_join, api_agent_poll, api_agent_progress, api_agent_result, api_agent_leave;
call_step api_agent_meet, api_agent_source, api_show_project, api_bisect, api_show_profile;
call_step api_show_schedule, api_create_schedule, api_change_schedule;
call_step api_show_catalog, api_show_schema, api_show_source, api_list_presets, api_show_preset,
    api_show_openapi;
call_step api_show_page, api_show_health, api_show_access;

void api_remove_run(struct db *db, const char *id);
text_form api_queue_text, api_move_text, api_deletion_text;
extern const struct record_type queue_reply_type, refusal_type, import_reply_type, health_type,
    rights_type, move_report_type, deletion_report_type, project_type, profile_reply_type,
    timed_source_type;

/* What a request that returns a job may ask about it. */
#define JUDGING_PARAMETERS "metric gate against gate_percent strict any_processors"
/* Reads all of those but `gate`. Without `against`, the base has no name. */
int api_read_against(struct call *call, struct comparison_request *request);
/* Refuses a bad one of them before anything is stored. */
int api_check_judging(struct call *call);
/* A gate needs `against`, unless the job has several revisions. */
int api_check_gate(struct call *call, bool has_revisions);
/* Adds the comparison that they ask for, and makes the status 409 if a gate says so. */
int api_judge_job(struct call *call, struct job_view *view);

/* The stored job with its runs and its present progress. NULL on failure. */
struct job_view *api_read_job(struct call *call, const char *id);
/* Answers with the job in the call's format. */
int api_reply_job(struct call *call, const struct job_view *view);
/* The settings that a fio job takes as parameters. */
#define FIO_PARAMETERS                                                                             \
    "target samples machines together one_at_a_time timeout max_duration name platform project "   \
    "branch commit"

struct submitted_spec {
    struct map spec;
    const char *from;     /* the tool that it was translated from, or NULL */
    struct strings notes; /* of that translation */
};

int api_read_spec(struct call *call, struct submitted_spec *submitted);
int api_plan_spec(struct call *call, struct map spec, struct submission *submission);
/* Routes and stores a planned job, and answers with it. */
int api_accept_job(struct call *call, struct submission *submission);
/* Plans and routes a job, without storing it. */
int api_try_spec(struct call *call, struct map spec, struct submission *submission);
/* Answers with what the job needs. For NULL it answers with the call's error. */
int api_reply_dry_run(struct call *call, const struct submitted_spec *submitted);
