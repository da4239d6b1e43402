#include "api/routes.h"
#include "store/alerts.h"
#include "store/baselines.h"
#include "store/changes.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"
#include "store/schedules.h"
#include "store/series.h"

#define ONLY(format) (1U << FORMAT_##format)
#define TABLES (FORMATS_USUAL | ONLY(MARKDOWN) | ONLY(CSV))
#define REPORTS (TABLES | ONLY(GO))
#define ROWS (ONLY(JSON_LINES) | ONLY(CSV))

/* clang-format off */
const struct endpoint routes[] = {
    {"POST", "/jobs", api_submit_job, ROLE_WRITE, "Submit a job",
     .parameters = "wait dry_run", .body = "Spec", .created = "Job", .reply = "DryRun",
     .formats = REPORTS, .flags = ROUTE_REPEATABLE},
    {"GET", "/jobs", api_list_jobs, ROLE_READ, "List jobs", .list = &jobs_source},
    {"GET", "/jobs/ID", api_show_job, ROLE_READ, "Show a job",
     .parameters = "wait", .reply = "Job", .formats = REPORTS},
    {"DELETE", "/jobs/ID", api_delete_job, ROLE_WRITE, .summary = "Delete a finished job"},
    {"POST", "/jobs/ID/cancel", api_cancel_job, ROLE_WRITE, "Cancel a job",
     .parameters = "wait", .reply = "Job", .formats = REPORTS},
    {"GET", "/jobs/ID/events", api_stream_job_events, ROLE_READ, "Follow a job",
     .flags = ROUTE_EVENTS},
    {"GET", "/queue", api_show_queue, ROLE_READ, "Show the head of the queue", .reply = "Queue"},

    {"GET", "/runs", api_list_runs, ROLE_READ, "List runs, or download all that match",
     .list = &runs_source, .reply = "Run", .formats = FORMATS_USUAL | ROWS},
    {"GET", "/runs/ID", api_show_run, ROLE_READ, "Show a run", .reply = "Run"},
    {"DELETE", "/runs/ID", api_delete_run, ROLE_WRITE, .summary = "Delete a run"},
    {"POST", "/runs/delete", api_delete_runs, ROLE_WRITE, "Delete several runs", .body = "Ids"},
    {"GET", "/samples", api_download_samples, ROLE_READ, "Download the samples of matching runs",
     .list = &runs_source, .reply = "Sample", .formats = ROWS},
    {"GET", "/series", api_list_series, ROLE_READ, "List series",
     .list = &series_source},
    {"GET", "/series/ID", api_show_series, ROLE_READ, "Show a series with its points",
     .parameters = "metric from to points", .reply = "Series"},

    {"GET", "/compare", api_compare, ROLE_READ, "Compare two sides",
     .parameters = "base other vary metric gate_percent", .reply = "Comparison", .formats = TABLES},
    {"GET", "/compare/matrix", api_compare_matrix, ROLE_READ, "Compare many sides",
     .parameters = "columns metric", .reply = "Matrix", .formats = TABLES},
    {"POST", "/explain", api_explain, ROLE_WRITE, "Find out why two runs differ",
     .parameters = "wait", .body = "Question", .created = "Job", .formats = REPORTS,
     .flags = ROUTE_REPEATABLE},
    {"GET", "/changes", api_list_changes, ROLE_READ, "List change points",
     .list = &changes_source},
    {"GET", "/changes/ID", api_show_change, ROLE_READ, "Show a change point", .reply = "Change"},
    {"POST", "/changes/ID/acknowledge", api_acknowledge_change, ROLE_WRITE,
     "Acknowledge a change point", .reply = "Change"},
    {"GET", "/baselines", api_list_baselines, ROLE_READ, "List baselines",
     .list = &baselines_source},
    {"GET", "/baselines/ID", api_show_baseline, ROLE_READ, "Show a baseline", .reply = "Baseline"},
    {"PUT", "/baselines/ID", api_pin_baseline, ROLE_WRITE, "Pin a job under a name",
     .body = "Pin", .reply = "Baseline"},
    {"DELETE", "/baselines/ID", api_delete_baseline, ROLE_WRITE, .summary = "Delete a baseline"},

    {"GET", "/machines", api_list_machines, ROLE_READ, "List machines",
     .list = &machines_source},
    {"GET", "/machines/ID", api_show_machine, ROLE_READ, "Show a machine, by id or name",
     .reply = "Machine"},
    {"PATCH", "/machines/ID", api_change_machine, ROLE_WRITE, "Drain, rename or retire a machine",
     .body = "MachineChange", .reply = "Machine"},
    {"GET", "/schedules", api_list_schedules, ROLE_READ, "List schedules",
     .list = &schedules_source},
    {"POST", "/schedules", api_create_schedule, ROLE_WRITE, "Create a schedule",
     .parameters = "dry_run", .body = "ScheduleChange", .created = "Schedule", .reply = "DryRun"},
    {"GET", "/schedules/ID", api_show_schedule, ROLE_READ, "Show a schedule", .reply = "Schedule"},
    {"PATCH", "/schedules/ID", api_change_schedule, ROLE_WRITE, "Change or pause a schedule",
     .body = "ScheduleChange", .reply = "Schedule"},
    {"DELETE", "/schedules/ID", api_delete_schedule, ROLE_WRITE, .summary = "Delete a schedule"},
    {"GET", "/alerts", api_list_alerts, ROLE_READ, "List alerts",
     .list = &alerts_source},

    {"POST", "/imports", api_import, ROLE_WRITE, "Import another tool's results, or an export",
     .parameters = "machine platform time name wait", .body = "ResultFile", .created = "Import",
     .reply = "Import", .formats = REPORTS, .flags = ROUTE_META, .largest_body = 64 * GIB},
    {"GET", "/export", api_export, ROLE_READ, "Download everything, for an import",
     .reply = "ExportRecord", .formats = ONLY(JSON_LINES)},
    {"GET", "/metrics", api_show_metrics, ROLE_READ, "Give figures to Prometheus",
     .reply = "Text", .formats = ONLY(TEXT)},

    {"POST", "/agent/join", api_agent_join, ROLE_AGENT, "Join the lab",
     .body = "AgentMessage", .reply = "AgentReply"},
    {"POST", "/agent/poll", api_agent_poll, ROLE_AGENT, "Wait for orders",
     .body = "AgentMessage", .reply = "AgentReply"},
    {"POST", "/agent/progress", api_agent_progress, ROLE_AGENT, "Report progress",
     .body = "AgentMessage", .reply = "AgentReply"},
    {"POST", "/agent/result", api_agent_result, ROLE_AGENT, "Hand in a job's runs",
     .body = "AgentMessage", .reply = "AgentReply", .largest_body = 256 * MIB},
    {"POST", "/agent/leave", api_agent_leave, ROLE_AGENT, "Leave the lab",
     .body = "AgentMessage", .reply = "AgentReply"},

    {"GET", "/catalog", api_show_catalog, ROLE_READ, "Show settings, strategies and runtimes",
     .reply = "Catalog"},
    {"GET", "/catalog/schema", api_show_schema, ROLE_READ, "Show the JSON Schema of a spec",
     .reply = "Document"},
    {"GET", "/presets", api_list_presets, ROLE_READ, "List presets", .reply = "Presets"},
    {"GET", "/presets/ID", api_show_preset, ROLE_READ, "Show a preset", .reply = "Preset"},
    {"GET", "/events", api_stream_lab_events, ROLE_READ, "Follow the whole lab",
     .formats = ONLY(JSON), .flags = ROUTE_EVENTS},
    {"GET", "/openapi.json", api_show_openapi, ROLE_ANYONE, "Show this description",
     .reply = "Document"},
    {"GET", "/access", api_show_access, ROLE_ANYONE, "Show the caller's roles",
     .reply = "Access", .flags = ROUTE_INSTANT},
    {"GET", "/health", api_show_health, ROLE_ANYONE, "Show that the daemon is alive",
     .reply = "Health", .flags = ROUTE_INSTANT},
    {0},
};
/* clang-format on */
