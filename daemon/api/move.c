/* /jobs/move */

#include "hub/move.h"

#include "api/routes.h"
#include "spec/spec.h"

#include <inttypes.h>

#define RECORD struct move_report
RECORD_TYPE(move_report_type, "Moved", "What a move did, or with `dry_run` would do.") = {
    FIELD(dry_run, 0),
    FIELD(matched, 0, "The jobs that the query chose. One on several machines counts once."),
    FIELD(jobs, 0, "Those of them that were moved."),
    FIELD(runs, 0, "The runs of the jobs that were moved."),
    FIELD(dropped_changes, 0, "Change points that are no longer found."),
    FIELD(dropped_alerts, 0, "Alerts that were about those alone."),
    FIELD(notes, 0),
    {0},
};

void api_move_text(struct text *out, const void *record)
{
    const struct move_report *report = record;
    if (report->dry_run)
        text_add(out, "This is a dry run, so nothing has changed.\n");
    text_addf(out, "Jobs moved: %" PRId64 " of %" PRId64 " that match\n", report->jobs,
              report->matched);
    text_addf(out, "Runs moved: %" PRId64 "\n", report->runs);
    text_addf(out, "Change points dropped: %" PRId64 "\n", report->dropped_changes);
    text_addf(out, "Alerts dropped: %" PRId64 "\n", report->dropped_alerts);
    FOR_EACH (note, report->notes)
        text_addf(out, "Note: %s\n", *note);
}

/* Reads NAME_from_meta, which stands in place of the member NAME. */
static int read_meta_key(struct call *call, struct map body, const char *name, const char **key)
{
    const char *member = arena_printf(call->arena, "%s_from_meta", name);
    struct value value = map_get(body, member);
    *key = value_text(value);
    if (value.kind && (!*key || !**key))
        return error_at(&call->error, ERROR_INVALID, member,
                        "%s must be a key of meta, such as \"%s\".", member, name);
    if (*key && map_get(body, name).kind)
        return error_at(&call->error, ERROR_INVALID, member, "Give %s or %s, but not both.", name,
                        member);
    return 0;
}

int api_move_jobs(struct call *call)
{
    struct move move = {.filters = call->request->parameters, .meta = call_meta(call)};
    struct map body;
    struct job_settings settings;
    if (call_read_dry_run(call, &move.dry_run) ||
        call_read_map(call, "project branch commit branch_from_meta commit_from_meta", &body) ||
        spec_job_settings(call->arena, body, &settings, &call->error) ||
        read_meta_key(call, body, "branch", &move.branch_from_meta) ||
        read_meta_key(call, body, "commit", &move.commit_from_meta))
        return -1;
    move.origin = settings.origin;
    if (!move.origin.project && !move.origin.branch && !move.origin.commit &&
        !move.branch_from_meta && !move.commit_from_meta)
        return error_set(&call->error, ERROR_INVALID,
                         "Say what the jobs get, such as {\"branch_from_meta\": \"branch\"}.");
    struct move_report report = move_jobs(call_begin_write(call), &move);
    return call_show(call, &report);
}
