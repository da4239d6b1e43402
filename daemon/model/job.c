#include "model/job.h"

#define RECORD struct job_settings
RECORD_TYPE(job_settings_type, "JobSettings", "The settings of the whole job, with their defaults.",
            .keeps_map = true) = {
    FIELD(preset, 0),
    FIELD(scale, 0),
    FIELD(name, 0),
    FIELD(meta, 0),
    FIELD(platform, 0),
    NESTED(origin, FIELD_EMBEDDED, origin_type, 0),
    FIELD(machines, 0),
    CHOICE_NAMED("machines", machines_word, NAMES("all"), 0),
    FIELD(one_at_a_time, 0),
    FIELD(together, 0),
    FIELD(profile, 0),
    FIELD(samples, 0),
    CHOICE_NAMED("samples", samples_word, NAMES("auto"), 0),
    FIELD(precision_percent, 0),
    FIELD_NAMED("time_budget", time_budget_ns, AS_DURATION),
    FIELD_NAMED("timeout", timeout_ns, AS_DURATION),
    FIELD_NAMED("max_duration", max_duration_ns, AS_DURATION),
    FIELD(memory_limit, 0),
    FIELD(exclusive, 0),
    FIELD(priority, 0),
    FIELD(seed, 0),
    {0},
};
#undef RECORD

void job_settings_set(struct arena *arena, struct job_settings *settings, const char *name,
                      struct value value)
{
    map_set(arena, &settings->settings, name, value);
    record_from_map(arena, &job_settings_type, settings, settings->settings);
}

#define RECORD struct plan
RECORD_TYPE(plan_type, NULL, NULL) = {
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    NESTED(cases, FIELD_RECORDS, planned_case_type, 0),
    FIELD(notes, 0),
    NESTED(findings, FIELD_EMBEDDED, findings_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct live_progress
PRIVATE_RECORD_TYPE(live_type, NULL, NULL) = {
    FIELD_NAMED("case", case_name, NULLABLE, "The name of the present case."),
    {0},
};
#undef RECORD

#define RECORD struct progress
RECORD_TYPE(progress_type, "Progress", "How far a job has come.") = {
    FIELD(phase, 0,
          "queued, waiting, preparing, building, checking, sampling, profiling or finished."),
    FIELD(samples_done, 0),
    FIELD(samples_total, 0),
    FIELD_NAMED("case", case_name, OPTIONAL | IN_MESSAGE),
    NESTED(bisection, FIELD_POINTER, bisection_type, OPTIONAL | IN_MESSAGE),
    NESTED(live, FIELD_POINTER, live_type, INLINE | IN_REPLY),
    FIELD(remaining_ms, OPTIONAL),
    FIELD(written_bytes, OPTIONAL, "Of the test files."),
    FIELD(to_write_bytes, OPTIONAL),
    FIELD(estimated_end_at, OPTIONAL | AS_TIME),
    FIELD(waits_for, OPTIONAL, "What a queued job needs before it can start."),
    {0},
};
#undef RECORD

#define RECORD struct attempt
RECORD_TYPE(attempt_type, NULL, NULL) = {
    FIELD(id, REQUIRED),
    FIELD_NAMED("attempt", number, REQUIRED),
    FIELD(stopping, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct assignment
RECORD_TYPE(assignment_type, NULL, NULL) = {
    /* Under its own name it would hide the member `attempt` from a column of that name. */
    NESTED_NAMED("which", attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(parent, NULLABLE),
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    NESTED(cases, FIELD_RECORDS, planned_case_type, 0),
    NESTED(bisection, FIELD_POINTER, bisection_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct arrival
RECORD_TYPE(arrival_type, NULL, NULL) = {
    NESTED_NAMED("which", attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(step, REQUIRED),
    FIELD(absent, OPTIONAL),
    FIELD(round_trip_ns, 0),
    {0},
};
#undef RECORD

#define RECORD struct group_start
RECORD_TYPE(group_start_type, NULL, NULL) = {
    FIELD(time_ns, 0),
    FIELD(uncertainty_ns, 0),
    FIELD(absent, OPTIONAL),
    FIELD(ended, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct orders
RECORD_TYPE(orders_type, NULL, NULL) = {
    NESTED(start, FIELD_RECORDS, assignment_type, 0),
    NESTED(stop, FIELD_RECORDS, attempt_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct job_result
RECORD_TYPE(job_result_type, NULL, NULL) = {
    NESTED(attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(began_ms, 0),
    NESTED(runs, FIELD_RECORDS, run_type, OPTIONAL),
    FIELD(failure, OPTIONAL),
    NESTED(bisection, FIELD_POINTER, bisection_type, OPTIONAL),
    {0},
};
#undef RECORD

const char *const job_state_names[] = {"queued", "running", "done", "failed", "cancelled", NULL};

#define RECORD struct job_part
RECORD_TYPE(job_part_type, "Part", "A job's child on one machine.") = {
    FIELD(id, 0),
    FIELD(machine, NULLABLE),
    CHOICE(state, job_state_names, 0),
    FIELD(partly_done, OPTIONAL),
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
    FIELD(partly_done, OPTIONAL, "It is `done`, but some case or machine has no result."),
    FIELD(name, NULLABLE),
    FIELD(title, 0, "The name, or else what the job does."),
    FIELD(platform, NULLABLE),
    NESTED_NAMED("origin", settings.origin, FIELD_EMBEDDED, origin_type, IN_REPLY),
    FIELD(commit_url, NULLABLE, "By the project's pattern, if it has one."),
    FIELD(source, NULLABLE, "The tool that it was imported from."),
    FIELD(machine, NULLABLE),
    FIELD(error, NULLABLE),
    FIELD(parent, NULLABLE, "The job on several machines that this is a part of."),
    FIELD(children, 0),
    FIELD(machines, OPTIONAL, "Of a parent: those of its children, by their present names."),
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

bool job_meets_its_claims(const struct job *job)
{
    bool meets = job->state == JOB_DONE;
    FOR_EACH (part, job->parts)
        meets &= part->state == JOB_DONE;
    FOR_EACH (claim, job->findings.claims)
        meets &= claim->verdict == CLAIM_HOLDS;
    return meets;
}

const struct code *assignment_find_code(const struct assignment *job, const char *commit)
{
    bool searched = job->bisection && commits_find(job->bisection->commits, commit);
    FOR_EACH (planned, job->cases)
        if (planned->code && (searched || string_is(planned->code->commit.id, commit)))
            return planned->code;
    return NULL;
}

struct job_outcome job_outcome_of(struct runs runs)
{
    struct job_outcome outcome = {.state = JOB_FAILED};
    FOR_EACH (run, runs) {
        if (run->state == RUN_CANCELLED) {
            outcome.state = JOB_CANCELLED;
            outcome.error = run->error; /* it names a mount that hung */
        }
        if (run->state == RUN_DONE && outcome.state == JOB_FAILED)
            outcome.state = JOB_DONE;
        outcome.samples += (int64_t)run_sample_count(run);
    }
    if (outcome.state == JOB_FAILED && runs.count)
        outcome.error = runs.items[0].error;
    return outcome;
}

static const char *const time_zone_names[] = {"", "UTC", "local", NULL};
const char *const schedule_state_names[] = {"active", "paused", NULL};
/* The states of a job, and then null. */
static const char *const last_job_state_names[] = {"queued",    "running", "done", "failed",
                                                   "cancelled", "",        NULL};

#define RECORD struct timing
RECORD_TYPE(timing_type, "Timing", "When a schedule's turns come.") = {
    FIELD(cron, OPTIONAL),
    CHOICE(timezone, time_zone_names, OPTIONAL),
    FIELD_NAMED("interval", interval_ns, OPTIONAL | AS_DURATION),
    {0},
};
#undef RECORD

#define RECORD struct schedule
RECORD_TYPE(schedule_type, "Schedule", "A spec that is submitted again and again.") = {
    FIELD(id, 0),
    FIELD(name, NULLABLE),
    CHOICE(state, schedule_state_names, 0),
    NESTED(timing, FIELD_RECORD, timing_type, IN_DOCUMENT),
    FIELD_NAMED("cron", timing.cron, NULLABLE),
    CHOICE_NAMED("timezone", timing.timezone, time_zone_names, NULLABLE),
    FIELD_NAMED("interval", timing.interval_ns, NULLABLE | AS_DURATION),
    FIELD(spec, 0),
    FIELD(created_at, AS_TIME),
    FIELD(next_at, NULLABLE | AS_TIME),
    FIELD(turns_skipped, 0),
    FIELD(error, NULLABLE, "Why its latest turn made no job."),
    FIELD(last_job_id, NULLABLE),
    CHOICE(last_job_state, last_job_state_names, NULLABLE),
    FIELD(last_job_partly_done, OPTIONAL | IN_REPLY),
    FIELD(last_at, NULLABLE | AS_TIME),
    {0},
};
