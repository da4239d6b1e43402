/* The routes, and how a request finds its own. */

#include "api/routes.h"
#include "formats/formats.h"
#include "hub/export.h"
#include "hub/history.h"
#include "protocol/agent_protocol.h"
#include "spec/catalog.h"

#include <string.h>

#define ONLY(format) (1U << FORMAT_##format)
#define TABLES (FORMATS_USUAL | ONLY(MARKDOWN) | ONLY(CSV))
#define REPORTS (TABLES | ONLY(GO) | ONLY(HTML))
#define ROWS (ONLY(JSON_LINES) | ONLY(CSV))
#define AGENT_SCHEMAS .body = "AgentMessage", .reply = SCHEMA("AgentReply")
/* Names the schema of a reply that is not one record; see openapi.c. */
#define SCHEMA(schema_name) (&(const struct record_type){.name = (schema_name)})

/* clang-format off */
const struct endpoint routes[] = {
    {"POST", "/jobs", api_submit_job, ROLE_WRITE, "Submit a job",
     .parameters = "wait dry_run from " FIO_PARAMETERS " " JUDGING_PARAMETERS,
     .body = "Spec", .created = &job_view_type,
     .reply = SCHEMA("DryRun"), .formats = REPORTS, .flags = ROUTE_REPEATABLE | ROUTE_META},
    {"GET", "/jobs", api_list_jobs, ROLE_READ, "List jobs", .list = &jobs_source},
    {"POST", "/jobs/move", api_move_jobs, ROLE_WRITE, "Give jobs another project, branch or commit",
     .parameters = "project machine platform dry_run", .body = "Move", .reply = &move_report_type,
     .as_text = api_move_text, .flags = ROUTE_META},
    {"POST", "/jobs/delete", api_delete_jobs, ROLE_WRITE, "Delete the finished jobs that match",
     .parameters = "before state project branch commit machine platform schedule q dry_run",
     .reply = &deletion_report_type, .as_text = api_deletion_text, .flags = ROUTE_META},
    {"GET", "/jobs/ID", api_show_job, ROLE_READ, "Show a job",
     .parameters = "wait " JUDGING_PARAMETERS, .reply = &job_view_type, .formats = REPORTS},
    {"DELETE", "/jobs/ID", call_delete, ROLE_WRITE, "Delete a finished job",
     .remove = history_delete_job},
    {"POST", "/jobs/ID/cancel", api_cancel_job, ROLE_WRITE, "Cancel a job",
     .parameters = "wait gate", .reply = &job_view_type, .formats = REPORTS},
    {"GET", "/jobs/ID/events", api_stream_job_events, ROLE_READ, "Follow a job",
     .flags = ROUTE_EVENTS},
    {"GET", "/queue", api_show_queue, ROLE_READ, "Show the head of the queue",
     .reply = &queue_reply_type, .as_text = api_queue_text},

    {"GET", "/runs", api_list_runs, ROLE_READ, "List runs, or download all that match",
     .parameters = "metric", .list = &runs_source, .reply = &run_type, .as_text = runs_text,
     .formats = FORMATS_USUAL | ROWS},
    {"GET", "/runs/ID", api_show_run, ROLE_READ, "Show a run", .reply = &run_type,
     .as_text = run_text},
    {"GET", "/runs/ID/profile", api_show_profile, ROLE_READ, "Show the functions that took a run's time",
     .reply = &profile_reply_type, .formats = FORMATS_USUAL | ONLY(FOLDED)},
    {"DELETE", "/runs/ID", call_delete, ROLE_WRITE, "Delete a run", .remove = api_remove_run},
    {"POST", "/runs/delete", api_delete_runs, ROLE_WRITE, "Delete several runs", .body = "Ids"},
    {"GET", "/samples", api_list_runs, ROLE_READ, "Download the samples of matching runs",
     .parameters = "metric", .list = &runs_source, .reply = &sample_row_type, .formats = ROWS},
    {"GET", "/series", call_list, ROLE_READ, "List series",
     .list = &series_source, .as_text = series_list_text},
    {"GET", "/series/ID", api_show_series, ROLE_READ, "Show a series with its points",
     .parameters = "metric from to points", .reply = &series_history_type, .as_text = series_text},

    {"GET", "/compare", api_compare, ROLE_READ, "Compare two sides",
     .parameters = "base other project vary metric gate_percent strict any_processors",
     .reply = &comparison_type, .formats = TABLES | ONLY(HTML)},
    {"GET", "/compare/matrix", api_compare_matrix, ROLE_READ, "Compare many sides",
     .parameters = "columns project metric any_processors", .reply = &matrix_type,
     .formats = TABLES | ONLY(HTML)},
    {"GET", "/compare/fleet", api_compare_fleet, ROLE_READ, "Find the machines unlike the others",
     .parameters = "platform job project metric", .reply = &fleet_type, .formats = TABLES | ONLY(HTML)},
    {"POST", "/explain", api_explain, ROLE_WRITE, "Find out why two runs differ",
     .parameters = "wait gate", .body = "Question", .created = &job_view_type, .formats = REPORTS,
     .flags = ROUTE_REPEATABLE},
    {"POST", "/bisect", api_bisect, ROLE_RUN, "Find the commit that made a benchmark worse",
     .parameters = "wait", .body = "Bisect", .created = &job_view_type, .formats = REPORTS,
     .flags = ROUTE_REPEATABLE},
    {"GET", "/projects/ID", api_show_project, ROLE_READ, "Show a project's revisions and benchmarks",
     .parameters = "revision", .reply = &project_type},
    {"GET", "/changes", api_list_changes, ROLE_READ, "List change points",
     .list = &changes_source, .as_text = changes_text},
    {"GET", "/changes/ID", api_show_change, ROLE_READ, "Show a change point",
     .reply = &change_type},
    {"POST", "/changes/ID/acknowledge", api_acknowledge_change, ROLE_WRITE,
     "Acknowledge a change point", .reply = &change_type},
    {"DELETE", "/changes/ID/acknowledge", api_reopen_change, ROLE_WRITE,
     "Take an acknowledgement back", .reply = &change_type},
    {"GET", "/baselines", call_list, ROLE_READ, "List baselines",
     .list = &baselines_source, .as_text = baselines_text},
    {"GET", "/baselines/ID", api_show_baseline, ROLE_READ, "Show a baseline",
     .parameters = "project", .reply = &baseline_type},
    {"PUT", "/baselines/ID", api_pin_baseline, ROLE_WRITE, "Pin a job under a name",
     .parameters = "project", .body = "Pin", .reply = &baseline_type},
    {"DELETE", "/baselines/ID", api_delete_baseline, ROLE_WRITE, "Delete a baseline",
     .parameters = "project"},

    {"GET", "/machines", call_list, ROLE_READ, "List machines",
     .list = &machines_source, .as_text = machines_text},
    {"GET", "/machines/ID", api_show_machine, ROLE_READ, "Show a machine, by id or name",
     .reply = &machine_type},
    {"PATCH", "/machines/ID", api_change_machine, ROLE_WRITE, "Drain, rename or retire a machine",
     .body = "MachineChange", .reply = &machine_type},
    {"GET", "/schedules", call_list, ROLE_READ, "List schedules",
     .list = &schedules_source, .as_text = schedules_text},
    {"POST", "/schedules", api_create_schedule, ROLE_WRITE, "Create a schedule",
     .parameters = "dry_run", .body = "ScheduleChange", .created = &schedule_type,
     .reply = SCHEMA("DryRun")},
    {"GET", "/schedules/ID", api_show_schedule, ROLE_READ, "Show a schedule",
     .reply = &schedule_type},
    {"PATCH", "/schedules/ID", api_change_schedule, ROLE_WRITE, "Change or pause a schedule",
     .body = "ScheduleChange", .reply = &schedule_type},
    {"DELETE", "/schedules/ID", call_delete, ROLE_WRITE, "Delete a schedule",
     .remove = schedules_delete},
    {"GET", "/alerts", call_list, ROLE_READ, "List alerts",
     .list = &alerts_source, .as_text = alerts_text},

    {"POST", "/imports", api_import, ROLE_WRITE, "Import another tool's results, or an export",
     .parameters = "machine time accept_exit better decimal wait "
                   IMPORT_SETTINGS " " JUDGING_PARAMETERS,
     .body = "ResultFile", .created = &import_reply_type, .reply = &import_reply_type, .formats = REPORTS,
     .flags = ROUTE_META | ROUTE_IMPORT, .largest_body = 64 * GIB},
    {"GET", "/export", api_export, ROLE_READ, "Download everything, for an import",
     .reply = SCHEMA("ExportRecord"), .formats = ONLY(JSON_LINES)},
    {"GET", "/metrics", api_show_metrics, ROLE_READ, "Give figures to Prometheus",
     .reply = SCHEMA("Text"), .formats = ONLY(TEXT)},

    {"POST", "/agent/join", api_agent_join, ROLE_AGENT, "Join the lab", AGENT_SCHEMAS},
    {"POST", "/agent/poll", api_agent_poll, ROLE_AGENT, "Wait for orders", AGENT_SCHEMAS,
     .flags = ROUTE_HEARTBEAT},
    {"POST", "/agent/progress", api_agent_progress, ROLE_AGENT, "Report progress", AGENT_SCHEMAS,
     .flags = ROUTE_HEARTBEAT},
    {"POST", "/agent/meet", api_agent_meet, ROLE_AGENT, "Wait for the other machines of a group",
     AGENT_SCHEMAS, .flags = ROUTE_HEARTBEAT},
    {"POST", "/agent/source", api_agent_source, ROLE_AGENT, "Download a commit of a job, as tar",
     .body = "AgentMessage", .reply = SCHEMA("Text"), .formats = ONLY(TEXT)},
    {"POST", "/agent/result", api_agent_result, ROLE_AGENT, "Hand in a job's runs", AGENT_SCHEMAS,
     .largest_body = 256 * MIB},
    {"POST", "/agent/leave", api_agent_leave, ROLE_AGENT, "Leave the lab", AGENT_SCHEMAS},

    {"GET", "/catalog", api_show_catalog, ROLE_READ, "Show settings, strategies and runtimes",
     .reply = &catalog_type},
    {"GET", "/catalog/schema", api_show_schema, ROLE_READ, "Show the JSON Schema of a spec",
     .reply = SCHEMA("Document")},
    {"GET", "/catalog/source", api_show_source, ROLE_READ, "Show the code that a case runs",
     .parameters = "runtime workload strategy run", .reply = &timed_source_type},
    {"GET", "/presets", api_list_presets, ROLE_READ, "List presets", .reply = &preset_page_type},
    {"GET", "/presets/ID", api_show_preset, ROLE_READ, "Show a preset", .reply = &preset_type},
    {"GET", "/events", api_stream_lab_events, ROLE_READ, "Follow the whole lab",
     .formats = ONLY(JSON), .flags = ROUTE_EVENTS},
    {"GET", "/openapi.json", api_show_openapi, ROLE_ANYONE, "Show this description",
     .reply = SCHEMA("Document")},
    {"GET", "/access", api_show_access, ROLE_ANYONE, "Show the caller's roles",
     .reply = &rights_type, .flags = ROUTE_INSTANT},
    {"GET", "/health", api_show_health, ROLE_ANYONE, "Show that the daemon is alive, and its problems",
     .reply = &health_type, .flags = ROUTE_INSTANT},
    {0},
};
/* clang-format on */

/* Allows a trailing slash. */
static bool matches(const char *pattern, const char *path)
{
    const char *marker = strstr(pattern, "ID");
    if (marker) {
        size_t before = (size_t)(marker - pattern);
        size_t length = strncmp(pattern, path, before) ? 0 : strcspn(path + before, "/");
        if (!length)
            return false;
        pattern = marker + strlen("ID");
        path += before + length;
    }
    const char *rest = string_starts_with(path, pattern) ? path + strlen(pattern) : NULL;
    return string_is(rest, "") || string_is(rest, "/");
}

static int refuse_path(struct call *call, const char *path)
{
    struct strings methods = {0};
    struct strings known = {0};
    for (const struct endpoint *route = routes; route->method; route++) {
        strings_add_once(call->arena, &known, route->pattern);
        if (matches(route->pattern, path))
            LIST_ADD(call->arena, &methods,
                     string_is(route->method, "GET") ? "GET, HEAD" : route->method);
    }
    if (!methods.count)
        return suggest_error(&call->error, ERROR_NOT_FOUND, "", path, "a route under " API_PREFIX,
                             known);
    const char *allowed = strings_join(call->arena, methods, ", ");
    http_reply_set_header(&call->reply, "Allow", allowed);
    return error_set(&call->error, ERROR_METHOD, "%.80s takes %s.", path, allowed);
}

const struct endpoint *routes_find(const char *method, const char *path)
{
    if (!string_starts_with(path, API_PREFIX))
        return NULL;
    for (const struct endpoint *route = routes; route->method; route++)
        if (string_is(route->method, method) && matches(route->pattern, path + strlen(API_PREFIX)))
            return route;
    return NULL;
}

int routes_resolve(struct call *call, const struct access *access)
{
    const struct http_request *request = call->request;
    const char *path = call->path + strlen(API_PREFIX);
    if (access_check_origin(access, request, &call->error))
        return -1;
    const struct endpoint *route = call->route = routes_find(request->method, call->path);
    if (!route)
        return refuse_path(call, path);
    const char *marker = strstr(route->pattern, "ID");
    if (marker) {
        const char *id = path + (marker - route->pattern);
        call->id = arena_printf(call->lasting_arena, "%.*s", (int)strcspn(id, "/"), id);
    }
    call->roles = access_roles_of(access, request);
    call->session = http_header(request, AGENT_SESSION_HEADER, "");
    struct id allocation = access_allocation_of(access, request);
    call->allocation = *allocation.text ? arena_strdup(call->lasting_arena, allocation.text) : NULL;
    if (access_check_role(access, request, route->role, &call->error) ||
        (!route->list && call_check_parameters(call)))
        return -1;
    return call_read_format(call);
}
