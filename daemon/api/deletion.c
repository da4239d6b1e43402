/* /jobs/delete */

#include "api/routes.h"
#include "hub/pruning.h"
#include "model/job.h"

#include <inttypes.h>

#define RECORD struct deletion_report
RECORD_TYPE(deletion_report_type, "Deleted", "What was deleted, or with `dry_run` would be.") = {
    FIELD(dry_run, 0),
    FIELD(matched, 0, "The jobs that the query chose. One on several machines counts once."),
    FIELD(jobs, 0, "Those of them that were deleted."),
    FIELD(runs, 0, "The runs of the jobs that were deleted."),
    NESTED(newest, FIELD_RECORDS, listed_job_type, 0, "The first ten of those jobs."),
    FIELD(notes, 0),
    {0},
};

void api_deletion_text(struct text *out, const void *record)
{
    const struct deletion_report *report = record;
    const char *fate = report->dry_run ? "to delete" : "deleted";
    if (report->dry_run)
        text_add(out, "This is a dry run, so nothing has changed.\n");
    text_addf(out, "Jobs %s: %" PRId64 " of %" PRId64 " that match\n", fate, report->jobs,
              report->matched);
    FOR_EACH (job, report->newest)
        text_addf(out, "  %s  %s  %s\n", job->id, units_time(job->finished_at).text, job->title);
    if (report->jobs > (int64_t)report->newest.count)
        text_addf(out, "  and %" PRId64 " more\n", report->jobs - (int64_t)report->newest.count);
    text_addf(out, "Runs %s: %" PRId64 "\n", fate, report->runs);
    FOR_EACH (note, report->notes)
        text_addf(out, "Note: %s\n", *note);
}

/* Whatever would be ignored is refused, since more would be deleted than was meant. */
static int check_filters(struct call *call)
{
    if (call->request->body_length)
        return error_set(&call->error, ERROR_MALFORMED,
                         "Nothing was deleted. The filters and dry_run go in the query, and the "
                         "request has no body.");
    size_t filters = 0;
    FOR_EACH (given, call->request->parameters) {
        if (string_is(given->name, "format") || string_is(given->name, "dry_run"))
            continue;
        if (!*string_trim(arena_strdup(call->arena, given->value.text)))
            return error_at(&call->error, ERROR_MALFORMED, given->name,
                            "Nothing was deleted, because %.80s is empty.", given->name);
        filters++;
    }
    if (!filters)
        return error_set(&call->error, ERROR_MALFORMED,
                         "Say which jobs to delete, such as ?before=2024-01-01 or ?branch=NAME.");
    const char *state = call_parameter(call, "state");
    return state ? call_check_word(call, "state", state, "a state",
                                   choice_names(call->arena, job_state_names))
                 : 0;
}

int api_delete_jobs(struct call *call)
{
    struct deletion deletion = {.filters = call->request->parameters, .meta = call_meta(call)};
    struct timestamp before = {.unix_ms = INT64_MAX};
    if (check_filters(call) || call_read_dry_run(call, &deletion.dry_run) ||
        call_read_time(call, "before", &before))
        return -1;
    deletion.before_ms = before.unix_ms;
    struct db *db = deletion.dry_run ? call_begin_read(call) : call_begin_write(call);
    struct deletion_report report = delete_matching_jobs(db, &deletion);
    return call_show(call, &report);
}
