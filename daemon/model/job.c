#include "model/job.h"

const char *const job_state_names[] = {"queued", "running", "done", "failed", "cancelled", NULL};

#define RECORD struct job_part
RECORD_TYPE(job_part_type, "Part", "A job's child on one machine.") = {
    FIELD(id, 0),
    FIELD(machine, NULLABLE),
    CHOICE(state, job_state_names, 0),
    FIELD(error, NULLABLE),
    NESTED(progress, FIELD_RECORD, progress_type, 0),
    NESTED(claims, FIELD_RECORDS, claim_type, IN_DOCUMENT),
    {0},
};
#undef RECORD

#define RECORD struct job
RECORD_TYPE(job_type, "JobSummary", "A submitted spec or an import, without its runs.") = {
    FIELD(id, 0),
    CHOICE(state, job_state_names, 0),
    FIELD(name, NULLABLE),
    FIELD(title, 0, "The name, or else what the job does."),
    FIELD(platform, NULLABLE),
    FIELD(source, NULLABLE, "The tool that it was imported from."),
    FIELD(machine, NULLABLE),
    FIELD(error, NULLABLE),
    FIELD(parent, NULLABLE, "The job on several machines that this is a part of."),
    FIELD(children, 0),
    FIELD(schedule_id, NULLABLE),
    FIELD(created_at, AS_TIME),
    FIELD(started_at, AS_TIME | NULLABLE),
    FIELD(finished_at, AS_TIME | NULLABLE),
    FIELD(attempt, 0, "How often it was started."),
    FIELD(case_count, 0),
    FIELD(spec, 0, "As it was submitted."),
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    FIELD(notes, 0),
    NESTED(findings, FIELD_EMBEDDED, findings_type, 0),
    NESTED(progress, FIELD_RECORD, progress_type, 0),
    FIELD_NAMED("meta", settings.meta, NULLABLE),
    NESTED(parts, FIELD_RECORDS, job_part_type, OPTIONAL),
    {0},
};
#undef RECORD

struct job_outcome job_outcome_of(struct runs runs)
{
    struct job_outcome outcome = {.state = JOB_FAILED};
    FOR_EACH (run, runs) {
        if (run->state == RUN_CANCELLED)
            outcome.state = JOB_CANCELLED;
        if (run->state == RUN_DONE && outcome.state == JOB_FAILED)
            outcome.state = JOB_DONE;
        outcome.samples += (int64_t)run->samples_ns.count;
    }
    if (outcome.state == JOB_FAILED && runs.count)
        outcome.error = runs.items[0].error;
    return outcome;
}
